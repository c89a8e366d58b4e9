#include "tools/target/moment.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "tools/cli.h"
#include "tools/recorder/kernel.h"

#define MOST_FRAMES 4096

struct walk {
	const struct hw_moments *moments;
	enum {
		AT_TOP,
		IN_PROGRAM,
		AT_BOTTOM,
		UNSAFE
	} stage;
	bool may_be_in_libc;
	size_t depth;
};

/* libdw reads a file that has been deleted from the process's memory. */
static int find_elf(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
		    char **path, Elf **elf)
{
	char *rooted = hw_format("%s%s", hw_kernel_root, name);
	int file = *name == '/' && strncmp(name, "/dev/", 5) != 0
			   ? open(rooted, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
			   : -1;

	free(rooted);
	return file >= 0 ? file : dwfl_linux_proc_find_elf(module, data, name, base, path, elf);
}

/* libdw asks for one wherever the tables end, and a search could take seconds. */
static int find_no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			      const char *path, const char *link, GElf_Word checksum, char **found)
{
	(void)module, (void)data, (void)name, (void)base, (void)path, (void)link, (void)checksum,
		(void)found;
	return -1;
}

bool hw_moments_open(struct hw_moments *moments, const struct hw_target *target)
{
	static const Dwfl_Callbacks callbacks = { find_elf, find_no_debug_file, NULL, NULL };
	int tid = (int)strtol(basename(target->directory), NULL, 10);

	*moments = (struct hw_moments){ target, hw_need(dwfl_begin(&callbacks)), 0, 0 };
	moments->starter = hw_image_symbol(target->linkage.memory, target->linkage.libc,
					   "__libc_start_main", &moments->starter_bytes);
	if (dwfl_linux_proc_report(moments->session, tid) != 0 ||
	    dwfl_report_end(moments->session, NULL, NULL) != 0)
		return false;
	return dwfl_linux_proc_attach(moments->session, tid, true) == 0;
}

void hw_moments_close(struct hw_moments *moments)
{
	dwfl_end(moments->session);
}

static bool is_in(const struct walk *walk, Dwfl_Module *module, const struct hw_loaded *object)
{
	return module && module == dwfl_addrmodule(walk->moments->session, object->dynamic);
}

static int take_frame(Dwfl_Frame *frame, void *context)
{
	struct walk *walk = context;
	const struct hw_linkage *linkage = &walk->moments->target->linkage;
	bool is_interrupted = false;
	Dwarf_Addr ip = 0;

	dwfl_frame_pc(frame, &ip, &is_interrupted);

	Dwfl_Module *module = dwfl_addrmodule(walk->moments->session, ip - !is_interrupted);
	const char *name = dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL) ?: "";
	if ((is_interrupted && walk->depth > 0) || walk->depth++ == MOST_FRAMES ||
	    strstr(name, HW_COPY_FILE_NAME) || is_in(walk, module, linkage->loader) ||
	    (linkage->allocator != linkage->libc && is_in(walk, module, linkage->allocator)))
		walk->stage = UNSAFE;
	else if (strncmp(name, "[vdso", 5) == 0)
		walk->may_be_in_libc = true;
	else if (is_in(walk, module, linkage->libc))
		walk->stage = walk->stage != AT_TOP  ? AT_BOTTOM
			      : walk->may_be_in_libc ? AT_TOP
						     : UNSAFE;
	else
		walk->stage = walk->stage == AT_BOTTOM ? UNSAFE : IN_PROGRAM;
	return walk->stage == UNSAFE || ip - walk->moments->starter < walk->moments->starter_bytes
		       ? DWARF_CB_ABORT
		       : DWARF_CB_OK;
}

bool hw_moment_is_safe(const struct hw_moments *moments, int tid, bool is_waiting)
{
	struct walk walk = { moments, AT_TOP, is_waiting, 0 };

	/* It fails at generated code, which no allocator calls. */
	dwfl_getthread_frames(moments->session, tid, take_frame, &walk);
	return walk.stage == IN_PROGRAM || walk.stage == AT_BOTTOM;
}
