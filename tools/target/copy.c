#include "tools/target/copy.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stats/format/attachment.h"
#include "stats/format/clock.h"
#include "tools/cli.h"

static uint64_t call_libc(struct hw_injection *injection, const char *name, uint64_t first,
			  uint64_t second)
{
	const struct hw_linkage *linkage = &injection->target->linkage;

	return hw_injection_call(injection,
				 hw_image_symbol(linkage->memory, linkage->libc, name, NULL), first,
				 second);
}

static uintptr_t put_text(const struct hw_injection *injection, const char *text)
{
	return hw_injection_put(injection, text, strlen(text) + 1);
}

/* Only what the loader needs. It closes the file. */
static bool write_copy(const char *library, int to)
{
	int from = open(library, O_RDONLY | O_CLOEXEC);
	Elf64_Ehdr header = { .e_phnum = 0 };
	Elf64_Phdr segment;
	size_t bytes = 0;

	(void)!pread(from, &header, sizeof header, 0);
	for (size_t i = 0;
	     i < header.e_phnum && pread(from, &segment, sizeof segment,
					 (off_t)(header.e_phoff + i * sizeof segment)) > 0;
	     i++)
		bytes = MAX(bytes, segment.p_offset + segment.p_filesz);
	header.e_entry = header.e_shoff = header.e_shnum = header.e_shstrndx = 0;

	bool is_written = bytes > 0 && sendfile(to, from, NULL, bytes) == (ssize_t)bytes &&
			  pwrite(to, &header, sizeof header, 0) == sizeof header;
	close(from);
	close(to);
	return is_written;
}

static uint64_t load(struct hw_injection *injection, const char *path)
{
	uint64_t handle = call_libc(injection, "dlopen", put_text(injection, path), RTLD_NOW);
	char text[400] = "";

	if (handle || injection->problem)
		return handle;
	(void)!pread(injection->memory, text, sizeof text - 1,
		     (off_t)call_libc(injection, "dlerror", 0, 0));
	call_libc(injection, "dlerror", 0, 0);
	injection->problem =
		injection->problem ?: hw_format("its loader refused the sampler: %s", text);
	return 0;
}

static void note_refusal(struct hw_injection *injection)
{
	int error = 0;

	(void)!pread(injection->memory, &error, sizeof error,
		     (off_t)call_libc(injection, "__errno_location", 0, 0));
	if (!injection->problem)
		injection->problem =
			hw_format("it could not make a file in memory: %s%s", strerror(error),
				  error == EMFILE ? "; see its RLIMIT_NOFILE" : "");
}

static uint64_t load_from_memory(struct hw_injection *injection, const char *library)
{
	int descriptor = (int)call_libc(injection, "memfd_create",
					put_text(injection, HW_COPY_FILE_NAME), MFD_CLOEXEC);
	char *ours = hw_format("/proc/%d/fd/%d", injection->tid, descriptor),
	     *its = hw_format("/proc/thread-self/fd/");
	uint64_t handle = 0, count = (uint64_t)hw_now_ns() / HW_MS;

	/* The loader knows a library by the path that it came by, so each copy has one of its own.
	 */
	for (int bit = 0; bit < 32; bit++)
		hw_extend(&its, "%s", count >> bit & 1 ? "./" : "/");
	hw_extend(&its, "%d", descriptor);
	if (!injection->problem && descriptor >= 0 &&
	    write_copy(library, open(ours, O_WRONLY | O_CLOEXEC)))
		handle = load(injection, its);
	if (descriptor >= 0)
		call_libc(injection, "syscall", SYS_close, (uint64_t)descriptor);
	else
		note_refusal(injection);
	free(ours);
	free(its);
	return handle;
}

/* For a process that has no /proc in its root. */
static uint64_t load_from_root(struct hw_injection *injection, const char *library, int root)
{
	static const char *const directories[] = { "/tmp/", "/dev/shm/", "/" };
	const struct open_how how = { .flags = O_PATH | O_DIRECTORY | O_CLOEXEC,
				      .resolve = RESOLVE_IN_ROOT };
	char *name = hw_format("." HW_COPY_FILE_NAME ".%jx", (uintmax_t)hw_now_ns());
	uint64_t handle = 0;

	for (size_t i = 0; i < 3 && !handle && !injection->problem; i++) {
		int directory = (int)syscall(SYS_openat2, root, directories[i], &how, sizeof how),
		    file = openat(directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444);
		char *path = hw_format("%s%s", directories[i], name);

		if (file >= 0 && fchmod(file, 0444) == 0 && write_copy(library, file))
			handle = load(injection, path);
		if (file >= 0)
			unlinkat(directory, name, 0);
		close(directory);
		free(path);
	}
	free(name);
	return handle;
}

uintptr_t hw_copy_load(struct hw_injection *injection, const char *library)
{
	int root = hw_target_file(injection->target, "root", O_PATH);
	uint64_t handle = faccessat(root, "proc/thread-self", F_OK, AT_SYMLINK_NOFOLLOW) == 0
				  ? load_from_memory(injection, library)
				  : load_from_root(injection, library, root);
	uintptr_t function = handle ? call_libc(injection, "dlsym", handle,
						put_text(injection, HW_ATTACH_FUNCTION))
				    : 0;

	close(root);
	if (!function && !injection->problem)
		injection->problem = hw_format("the sampler could not be copied into it");
	return function;
}
