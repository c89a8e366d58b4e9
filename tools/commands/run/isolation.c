#include "tools/commands/run/isolation.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "arch/arch.h"
#include "stats/format/isolation.h"
#include "tools/cli.h"
#include "tools/commands/run/executable.h"
#include "tools/symbols/extent.h"

/* What ends a word in a shell's command line, as in `sh -c 'cd app && ./server'`. */
#define WORD_ENDS " \t\n;&|()<>=\"'"

struct choice {
	char *function;
	FILE *variable;
	size_t range_count;
	ino_t inode; /* of the file being searched */
};

static void add_range(void *context, uint64_t start, uint64_t end)
{
	struct choice *choice = context;

	if (++choice->range_count > HW_MAX_ISOLATED_RANGES)
		hw_die("--isolate: %s is inlined in over %d places; name a function that calls it",
		       choice->function, HW_MAX_ISOLATED_RANGES);
	fprintf(choice->variable, "%jx:%" PRIx64 ":%" PRIx64 ",", (uintmax_t)choice->inode, start,
		end);
}

static void search_file(struct choice *choice, const char *path)
{
	struct stat status;

	if (stat(path, &status) != 0)
		return;
	choice->inode = status.st_ino;
	hw_extent_visit(path, choice->function, add_range, choice);
}

/* The loader lists them, as for ldd, and runs none of their code. */
static void search_libraries(struct choice *choice, const char *program)
{
	char *const argv[] = { HW_LOADER, "--list", (char *)program, NULL };
	FILE *list = hw_need(tmpfile());
	posix_spawn_file_actions_t actions;
	char line[2 * PATH_MAX];
	struct stat status;
	pid_t loader;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, fileno(list), STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	if (stat(program, &status) == 0 && S_ISREG(status.st_mode) &&
	    posix_spawn(&loader, HW_LOADER, &actions, NULL, argv, environ) == 0)
		waitpid(loader, NULL, 0);
	posix_spawn_file_actions_destroy(&actions);
	for (rewind(list); choice->range_count == 0 && fgets(line, sizeof line, list);) {
		char *path = strstr(line, " => "), *end = strrchr(line, '(');

		if (path && end > path + 4) {
			end[-1] = '\0';
			search_file(choice, path + 4);
		}
	}
	fclose(list);
}

/* The program may be behind a launcher, or load a plug-in that an argument names. */
static void search_command(struct choice *choice, char *const *command,
			   void (*search)(struct choice *, const char *))
{
	for (; *command && choice->range_count == 0; command++) {
		char *words = hw_format("%s", *command), *whole = hw_executable_find(*command);
		bool is_file = access(whole, F_OK) == 0;

		if (is_file)
			search(choice, whole);
		for (char *rest = words, *word;
		     !is_file && choice->range_count == 0 && (word = strsep(&rest, WORD_ENDS));) {
			char *path = hw_executable_find(word);

			search(choice, path);
			free(path);
		}
		free(words);
		free(whole);
	}
}

/* People write f() for f, and paste a C++ function with its parameters. */
static void drop_parameters(char *function)
{
	char *end = function + strlen(function);

	while (end > function && end[-1] == ' ')
		*--end = '\0';

	char *open = strrchr(function, '(');
	if (open && open > function && end[-1] == ')' &&
	    !memmem(function, (size_t)(open - function), "operator", 8))
		*open = '\0';
}

void hw_isolation_prepare(const char *typed, char *const *command)
{
	char *value = NULL;
	size_t value_bytes;
	struct choice choice = { .function = hw_format("%s", typed + strspn(typed, " ")),
				 .variable = hw_need(open_memstream(&value, &value_bytes)) };
	char *file = strchr(choice.function, '@');

	if (file)
		*file++ = '\0';
	drop_parameters(choice.function);
	if (!*choice.function)
		hw_die("--isolate needs the name of a function");
	if (file && access(file, R_OK) != 0)
		hw_die("--isolate: %s: %s", file, strerror(errno));
	if (file) {
		search_file(&choice, file);
	} else {
		search_command(&choice, command, search_file);
		search_command(&choice, command, search_libraries);
	}
	if (choice.range_count == 0 && file)
		hw_die("--isolate: there is no function \"%s\" in %s", choice.function, file);
	if (choice.range_count == 0)
		hw_die("--isolate: there is no function \"%s\" in %s or its libraries; for one in "
		       "a plug-in or behind a script, give FUNCTION@FILE",
		       choice.function, *command);
	fprintf(choice.variable, ";%s", choice.function);
	if (fclose(choice.variable) != 0 || setenv(HW_ISOLATE_VARIABLE, value, true) != 0)
		hw_die("out of memory");
	free(choice.function);
	free(value);
}

void hw_isolation_check(const struct hw_recording *recording, char *const *children,
			size_t child_count)
{
	bool any = !recording->isolated || hw_recording_highest(recording, HW_GAUGE_ISOLATED_COUNT);

	if (recording->isolated && hw_recording_allocator(recording) != HW_ALLOCATOR_JEMALLOC) {
		hw_warn("warning: --isolate changed nothing: it needs jemalloc. Add --allocator "
			"jemalloc");
		return;
	}
	for (size_t i = 0; i < child_count && !any; i++) {
		struct hw_recording_file child;

		any = hw_recording_file_read(&child, children[i]) &&
		      hw_recording_highest(&child.recording, HW_GAUGE_ISOLATED_COUNT);
		hw_recording_file_free(&child);
	}
	if (!any)
		hw_warn("warning: --isolate changed nothing: %s was on no small block's stack. One "
			"that ends in `return malloc(...)` leaves it, unless built with "
			"-fno-optimize-sibling-calls",
			recording->isolated);
}
