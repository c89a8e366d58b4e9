#include "tools/commands/run/executable.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "arch/arch.h"
#include "tools/cli.h"

/* The kernel follows no more scripts than this. */
#define MOST_SCRIPTS 4

char *hw_executable_find(const char *program)
{
	char *directories = hw_format("%s", getenv("PATH") ?: "/bin:/usr/bin"), *found = NULL;

	for (char *rest = directories, *directory;
	     !found && !strchr(program, '/') && (directory = strsep(&rest, ":"));) {
		found = hw_format("%s/%s", *directory ? directory : ".", program);
		if (access(found, X_OK) != 0) {
			free(found);
			found = NULL;
		}
	}
	free(directories);
	return found ?: hw_format("%s", program);
}

static bool gains_privileges(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 &&
	       ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
		(status.st_mode & S_ISGID && status.st_gid != getgid()) ||
		(getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0));
}

static enum hw_bypass judge_elf(int file)
{
	enum hw_bypass bypass = HW_BYPASS_STATIC;
	GElf_Phdr segment;

	elf_version(EV_CURRENT);
	Elf *elf = elf_begin(file, ELF_C_READ, NULL);
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		char loader[256] = "";

		if (segment.p_type == PT_INTERP &&
		    pread(file, loader, sizeof loader - 1, (off_t)segment.p_offset) > 0)
			bypass = strstr(loader, strrchr(HW_LOADER, '/')) ? HW_BYPASS_NONE
									 : HW_BYPASS_OTHER_LIBC;
	}
	if (elf_kind(elf) != ELF_K_ELF)
		bypass = HW_BYPASS_NONE;
	elf_end(elf);
	return bypass;
}

static enum hw_bypass judge(const char *path, int scripts)
{
	char start[256] = "";
	int file = open(path, O_RDONLY | O_CLOEXEC);
	enum hw_bypass bypass = HW_BYPASS_NONE;

	if (file >= 0 && read(file, start, sizeof start - 1) > 2 && strncmp(start, "#!", 2) == 0) {
		char *interpreter = start + 2 + strspn(start + 2, " \t");

		interpreter[strcspn(interpreter, " \t\n")] = '\0';
		if (scripts < MOST_SCRIPTS)
			bypass = judge(interpreter, scripts + 1);
	} else if (gains_privileges(path)) {
		bypass = HW_BYPASS_SETUID;
	} else if (file >= 0) {
		bypass = judge_elf(file);
	}
	if (file >= 0)
		close(file);
	return bypass;
}

enum hw_bypass hw_executable_bypass(const char *program)
{
	char *path = hw_executable_find(program);
	enum hw_bypass bypass = judge(path, 0);

	free(path);
	return bypass;
}
