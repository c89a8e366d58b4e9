#include "tools/commands/run/run.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "stats/verdict/parameters.h"
#include "tools/commands/run/environment.h"
#include "tools/commands/run/executable.h"
#include "tools/commands/run/exit_status.h"
#include "tools/commands/run/isolation.h"
#include "tools/options.h"
#include "tools/symbols/keep.h"
#include "tools/target/room.h"
#include "tools/views/text.h"
#include "tools/views/verdict.h"
#include "tools/words/words.h"

enum {
	NATIVE,
	JEMALLOC,
	UNCHOSEN
};

static const char *const allocators[UNCHOSEN] = { "native", "jemalloc" };
static size_t allocator = UNCHOSEN;
static const char *isolated;
static char *configuration;

static void take_exact(const struct hw_option *option, const char *text)
{
	(void)text;
	hw_take_list(option, "mode:exact");
}

static void take_scan(const struct hw_option *option, const char *text)
{
	(void)text;
	if (!HW_CAN_SCAN)
		hw_die(HW_NO_SCAN "; without --scan it still finds the leak and its code");
	hw_take_list(option, "scan:true");
}

/* As the user would type it. */
static const char *relative(const char *path)
{
	char directory[PATH_MAX];
	size_t length = getcwd(directory, sizeof directory) ? strlen(directory) : 0;

	return length > 1 && strncmp(path, directory, length) == 0 && path[length] == '/'
		       ? path + length + 1
		       : path;
}

void hw_run_report(const struct hw_recording_file *file, const char *path)
{
	static struct hw_analysis analysis;
	struct hw_page page = hw_page_on(stderr);

	path = relative(path);
	if (!hw_analysis_adopt(&analysis, file, &hw_asked, path, HW_DEPTH_VERDICT))
		return;

	const char *lister =
		hw_recording_arrival(analysis.family.lead->profile.recording) == HW_WATCHED
			? "mappings"
			: "sites";
	setvbuf(stderr, NULL, _IOLBF, 0);
	hw_print_newline(&page);
	hw_print_verdict(stderr, &analysis);
	hw_print_label(&page, "File");
	if (analysis.family.lead == &analysis)
		hw_print_wrapped(&page, HW_LABEL_COLUMNS,
				 "%s, for `heapwhy verdict`, `%s`, `bins` and `timeline`.", path,
				 lister);
	else
		hw_print_wrapped(&page, HW_LABEL_COLUMNS,
				 "%s, for `heapwhy verdict`; %s, for `%s`, `bins` and `timeline`.",
				 path, analysis.family.lead->query->path, lister);
	/* A daemon has no recording yet when the process that forked it ends. */
	if (analysis.family.being_written ||
	    (file->recording.ending == HW_ENDED_EXIT && !hw_recording_arrival(&file->recording) &&
	     hw_recording_seconds(&file->recording) < HW_LEAST_SECONDS))
		hw_print_paragraph(&page, "",
				   "If it left a daemon running, `heapwhy verdict` on this file "
				   "will judge that too.");
}

/* If there is none, the library has said why. */
static bool find_recording(struct hw_recording_file *file, char path[PATH_MAX], const char *program,
			   const struct hw_child *child)
{
	size_t length = strlen(path);

	if (hw_exit_status_is_childs(file, path, child))
		return true;
	/* Where it went if another process, or another kind of file, had the path. */
	sprintf(path + length, ".%d", child->pid);
	if (hw_exit_status_is_childs(file, path, child))
		return true;
	path[length] = '\0';
	return hw_exit_status_note_unloadable(path, program, child) &&
	       hw_recording_file_read(file, path);
}

/* The recorder would say so too, but of a program that cannot load the library only at its end. */
static bool can_record_to(const char *pattern, const char *path)
{
	char *directory = hw_format("%.*s", (int)(basename(path) - path), path);
	bool can = access(path, W_OK) == 0 || access(directory, W_OK | X_OK) == 0;

	if (!can)
		hw_warn("cannot write %s: %s; not recording", pattern, strerror(errno));
	free(directory);
	return can;
}

/* In a process of its own, so that whatever befalls it, we still exit as the program did. */
static void conclude(const struct hw_recording_file *file, const char *path, uint64_t max_bytes,
		     const struct hw_query *query)
{
	pid_t pid = fork();
	int status = -1;

	if (pid == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		hw_keep_within_room();
		if (!query->quiet)
			hw_run_report(file, path);

		struct hw_relatives_found children = hw_relatives_find(path, &file->recording);
		hw_isolation_check(&file->recording, children.paths, children.count);
		hw_keep_names_of_run(path, children.paths, children.count, max_bytes, query);
		_exit(0);
	}
	if (pid > 0)
		TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
	if (status != 0)
		hw_warn("the analysis failed here, but %s is kept for `heapwhy verdict`",
			relative(path));
}

static int run(struct hw_query *query)
{
	static struct hw_settings settings;
	static struct hw_recording_file file;
	char pattern[PATH_MAX], path[PATH_MAX];
	bool on_jemalloc = allocator == UNCHOSEN ? isolated || *(getenv("MALLOC_CONF") ?: "")
						 : allocator == JEMALLOC;

	if (isolated)
		hw_isolation_prepare(isolated, query->paths);

	char *preloaded = hw_format("%s", getenv("LD_PRELOAD") ?: "");
	hw_environment_prepare(configuration ?: "", on_jemalloc, &settings);
	/* musl's loader would not start the program. */
	if (hw_executable_bypass(*query->paths) == HW_BYPASS_OTHER_LIBC)
		setenv("LD_PRELOAD", preloaded, true);
	free(preloaded);
	const char *output = query->output ?: settings.output;
	int error = hw_output_resolve(pattern, output, basename(*query->paths));
	if (error >= 0)
		error = hw_output_expand(path, pattern, INT_MAX);
	if (error < 0)
		hw_die("cannot use the path \"%.200s\": %s", output, strerror(-error));
	if (settings.mode != HW_MODE_OFF && !can_record_to(pattern, path))
		hw_environment_turn_off(&settings);

	struct hw_child child = hw_child_run(query->paths, pattern, settings.mode != HW_MODE_OFF);
	hw_output_expand(path, pattern, child.pid);
	if (settings.mode == HW_MODE_OFF || !find_recording(&file, path, *query->paths, &child))
		return hw_child_follow(&child);
	hw_exit_status_note_death(&file, path, &child);
	conclude(&file, path, settings.max_bytes, query);
	return hw_child_follow(&child);
}

static const struct hw_option options[] = {
	{ HW_OPTION_OUTPUT("the recording; by default heapwhy.PROGRAM.PID.hw") },
	{ "--allocator", "NAME", hw_take_choice, &allocator, HW_CHOICES(allocators, UNCHOSEN),
	  .help = "%s: by default the program's own, but jemalloc with --isolate or MALLOC_CONF" },
	{ "--exact", NULL, take_exact, &configuration,
	  .help = "count every block, in place of sampling; slower" },
	{ "--scan", NULL, take_scan, &configuration,
	  .help = "tell lost memory from held, and what holds it; pauses the program" },
	{ "--isolate", "FUNCTION", hw_take_text, &isolated,
	  .help = "give what is allocated under a function an arena of its own" },
	{ "--conf", "K:V,...", hw_take_list, &configuration,
	  .help = "settings, as in HEAPWHY_CONF: output, mode, overhead, interval, max_size, "
		  "max_total_size, duration, scan, trim, collect and tag.KEY" },
	{ HW_OPTION_QUIET("print no verdict") },
	{ 0 },
};

const struct hw_command hw_run_command = {
	.name = "run",
	.summary = "Record a command, and give the verdict when it ends",
	.usage = "[OPTION...] -- COMMAND [ARGUMENT...]",
	.operands = HW_TAKES_PROGRAM,
	.options = options,
	.run = run,
};
