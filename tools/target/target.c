#include "tools/target/target.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <linux/capability.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stats/array.h"
#include "stats/format/lines.h"
#include "stats/format/process.h"
#include "tools/cli.h"

#define DELETED " (deleted)"

static uint64_t read_number(const char *path, const char *field)
{
	uint64_t value = 0;

	hw_lines_read_path(path, hw_lines_take_fields,
			   (struct hw_field[]){ { field, &value }, { NULL, NULL } });
	return value;
}

uint64_t hw_thread_status(int tid, const char *field)
{
	char path[32];

	sprintf(path, "/proc/%d/status", tid);
	return read_number(path, field);
}

static void take_caught(void *signals, char *line)
{
	if (strncmp(line, "SigCgt:", 7) == 0)
		*(uint64_t *)signals = strtoull(line + 7, NULL, 16);
}

bool hw_thread_catches(int tid, int signal)
{
	char path[32];
	uint64_t signals = 0;

	sprintf(path, "/proc/%d/status", tid);
	hw_lines_read_path(path, take_caught, &signals);
	return signals >> (signal - 1) & 1;
}

int *hw_target_threads(int pid)
{
	char path[32];
	int *threads = NULL;
	size_t count = 0;

	sprintf(path, "/proc/%d/task", pid);
	DIR *directory = opendir(path);
	for (const struct dirent *entry; directory && (entry = readdir(directory));)
		if (*entry->d_name != '.')
			hw_check_memory(
				HW_APPEND(threads, count, (int)strtol(entry->d_name, NULL, 10)));
	if (directory)
		closedir(directory);
	hw_check_memory(HW_APPEND(threads, count, 0));
	return threads;
}

/* The first thread may end before the others do. 0 if none has the process's memory. */
static int living_thread(int pid)
{
	if (hw_thread_status(pid, "VmSize:"))
		return pid;

	int *threads = hw_target_threads(pid), *tid = threads;
	while (*tid && !hw_thread_status(*tid, "VmSize:"))
		tid++;

	int found = *tid;
	free(threads);
	return found;
}

int hw_target_choose(const char *typed)
{
	char *end;
	long number = strtol(strncmp(typed, "/proc/", 6) == 0 ? typed + 6 : typed, &end, 10);

	end += strspn(end, "/ \t\r\n");
	if (number > 0 && isdigit((unsigned char)end[*end == ',']))
		hw_die("\"%s\" is several PIDs; give the eldest, and its family comes with it",
		       typed);
	if (*end || number <= 0 || number > INT_MAX)
		hw_die("\"%s\" is no PID; `pgrep -o NAME` finds one", typed);

	int pid = (int)hw_thread_status((int)number, "Tgid:");
	if (!pid)
		hw_die("there is no process %ld%s", number,
		       kill((int)number, 0) == 0 || errno == EPERM ? " in /proc, which hides it"
								   : "");
	if (!hw_process_of(pid).is_alive)
		hw_die("process %d has ended, and only waits for its parent", pid);
	if (!living_thread(pid))
		hw_die("process %d is a thread of the kernel, and has no memory of its own", pid);
	return pid;
}

int hw_target_file(const struct hw_target *target, const char *name, int flags)
{
	char path[96];

	snprintf(path, sizeof path, "%s/%s", target->directory, name);
	return open(path, flags | O_CLOEXEC);
}

/* The kernel's short name is the one that it was started by, but threads and titles replace it. */
static void name_program(struct hw_target *target)
{
	char path[PATH_MAX] = "", link[48], comm[20] = "";
	int file = hw_target_file(target, "comm", O_RDONLY);

	(void)!read(file, comm, sizeof comm - 1);
	close(file);
	comm[strcspn(comm, "\n")] = '\0';
	sprintf(link, "%s/exe", target->directory);
	(void)!readlink(link, path, sizeof path - 1);
	*(strstr(path, DELETED) ?: path + strlen(path)) = '\0';
	snprintf(target->program, sizeof target->program, "%.*s", HW_PROGRAM_BYTES - 1,
		 *comm && strncmp(basename(path), comm, strlen(comm)) != 0 ? comm : basename(path));
}

bool hw_target_open(struct hw_target *target, int pid)
{
	int tid = living_thread(pid);

	*target = (struct hw_target){ .pid = pid, .memory = -1 };
	if (!tid)
		return false;
	sprintf(target->directory, "/proc/%d", tid);
	name_program(target);
	target->memory = hw_target_file(target, "mem", O_RDONLY);
	target->refusal = target->memory < 0 ? errno : 0;

	int auxv = hw_target_file(target, "auxv", O_RDONLY);
	hw_linkage_read(&target->linkage, target->memory, auxv);
	close(auxv);
	return !target->refusal || target->refusal == EACCES || target->refusal == EPERM;
}

void hw_target_close(struct hw_target *target)
{
	close(target->memory);
	hw_linkage_free(&target->linkage);
}

static bool has_capability(unsigned capability)
{
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { { 0, 0, 0 } };

	syscall(SYS_capget, &(struct __user_cap_header_struct){ _LINUX_CAPABILITY_VERSION_3, 0 },
		sets);
	return sets->effective >> capability & 1;
}

char *hw_target_missing_right(const struct hw_target *target)
{
	uint64_t scope = read_number("/proc/sys/kernel/yama/ptrace_scope", "");
	uid_t user = (uid_t)hw_thread_status(target->pid, "Uid:");
	const struct passwd *entry = getpwuid(user);

	if (scope >= 3)
		return hw_format("Yama's ptrace_scope is 3, which forbids it to everyone");
	if (has_capability(CAP_SYS_PTRACE))
		return hw_format(
			"%s", user != geteuid() && !(has_capability(CAP_DAC_OVERRIDE) &&
						     has_capability(CAP_KILL))
				      ? "it belongs to another user, which takes CAP_DAC_OVERRIDE "
					"beside CAP_SYS_PTRACE, and CAP_KILL to attach"
				      : "a security module such as AppArmor, or a user namespace, "
					"keeps CAP_SYS_PTRACE from it");
	if (geteuid() == 0)
		return hw_format(
			"root needs CAP_SYS_PTRACE for that (in Docker, --cap-add SYS_PTRACE)");
	if (user != geteuid() && entry)
		return hw_format("it belongs to user %s; use sudo, or have CAP_SYS_PTRACE",
				 entry->pw_name);
	if (user != geteuid())
		return hw_format("it belongs to user %u; use sudo, or have CAP_SYS_PTRACE", user);
	if (scope > 0)
		return hw_format("Yama's ptrace_scope is %d; use sudo, or have CAP_SYS_PTRACE",
				 (int)scope);
	return hw_format("it has closed itself to its own user; use sudo, or have CAP_SYS_PTRACE");
}

bool hw_target_is_go(const struct hw_target *target)
{
	int file = hw_target_file(target, "exe", O_RDONLY);
	bool is_go = false;
	GElf_Shdr header;
	size_t names;

	elf_version(EV_CURRENT);
	Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
	for (Elf_Scn *section = NULL;
	     elf_getshdrstrndx(elf, &names) == 0 && (section = elf_nextscn(elf, section));)
		is_go |= gelf_getshdr(section, &header) &&
			 strcmp(elf_strptr(elf, names, header.sh_name) ?: "", ".go.buildinfo") == 0;
	elf_end(elf);
	close(file);
	return is_go;
}
