#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "stats/units.h"
#include "tools/commands/run/environment.h"
#include "tools/commands/run/exit_status.h"
#include "tools/commands/run/family.h"
#include "tools/commands/run/isolation.h"
#include "tools/commands/run/principal.h"
#include "tools/symbols/keep.h"
#include "tools/views/text.h"
#include "tools/views/verdict.h"

struct request {
	const char *output, *isolated;
	char *configuration;
	bool quiet;
	char **argv;
};

static void configure(struct request *request, const char *entries)
{
	char *longer = hw_format("%s,%s", request->configuration ?: "", entries);

	free(request->configuration);
	request->configuration = longer;
}

static struct request parse(const struct hw_command *command, int argc, char **argv)
{
	enum {
		EXACT = 256,
		SCAN,
		ISOLATE,
		CONFIGURATION,
		VERSION_OPTION
	};
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "exact", no_argument, NULL, EXACT },
		{ "scan", no_argument, NULL, SCAN },
		{ "isolate", required_argument, NULL, ISOLATE },
		{ "conf", required_argument, NULL, CONFIGURATION },
		{ "quiet", no_argument, NULL, 'q' },
		{ "version", no_argument, NULL, VERSION_OPTION },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	struct request request = { .output = NULL };

	for (int option; (option = getopt_long(argc, argv, "+:o:qh", options, NULL)) != -1;) {
		if (option == 'o')
			request.output = optarg;
		else if (option == EXACT || option == CONFIGURATION)
			configure(&request, option == EXACT ? "mode:exact" : optarg);
		else if (option == SCAN)
			configure(&request, "scan:true");
		else if (option == ISOLATE)
			request.isolated = optarg;
		else if (option == 'q')
			request.quiet = true;
		else if (option == VERSION_OPTION)
			hw_print_version();
		else if (option == 'h')
			hw_print_help(command, "");
		else
			hw_die_of_option(command, option, argv);
	}
	if (optind == argc)
		hw_die("run needs a command: heapwhy run [-o FILE] -- COMMAND...");
	request.argv = argv + optind;
	return request;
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

/* The files that children wrote during this run: the pattern with other pids, or with one added. */
static char **find_children(const char *pattern, const char *own_path, const struct hw_child *child,
			    size_t *count)
{
	static glob_t found;
	char wildcard[3 * PATH_MAX], *end = wildcard;
	bool has_pid = false;

	for (const char *at = pattern; *at; at++) {
		bool is_pid = at[0] == '%' && at[1] == 'p';

		at += at[0] == '%' && (is_pid || at[1] == '%');
		end += sprintf(end, is_pid ? "*" : *at == '/' ? "%c" : "\\%c", *at);
		has_pid |= is_pid;
	}
	sprintf(end, has_pid ? "%s" : ".[0-9]*", "");
	*count = 0;
	glob(wildcard, 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		struct stat status;

		if (strcmp(found.gl_pathv[i], own_path) != 0 &&
		    stat(found.gl_pathv[i], &status) == 0 &&
		    (double)status.st_mtime + child->seconds + 1 >= (double)time(NULL))
			found.gl_pathv[(*count)++] = found.gl_pathv[i];
	}
	return found.gl_pathv;
}

static void print_verdict(struct hw_analysis *analysis, const char *path, char *const *children,
			  size_t child_count)
{
	static struct hw_verdict verdict;
	struct hw_page page = hw_page_on(stderr);

	hw_analysis_build_profile(analysis, true);
	hw_family_read(analysis, path);
	if (hw_verdict_reach(&verdict, &analysis->profile, 0) != 0)
		return;
	setvbuf(stderr, NULL, _IOLBF, 0);
	hw_print_newline(&page);
	hw_print_verdict(stderr, analysis, &verdict);
	hw_print(&page, HW_BOLD, "File");
	hw_print_wrapped(&page, 7, "%s, for `heapwhy verdict`, `sites`, `bins` and `timeline`.",
			 relative(path));
	if (child_count > 0)
		hw_print_wrapped(&page, HW_LABEL_COLUMNS,
				 "This verdict leaves out %s child process%s, recorded apart, such "
				 "as in %s.",
				 HW_COUNT(child_count), child_count == 1 ? "" : "es",
				 relative(*children));
	hw_family_print(&page, analysis, children, child_count);
}

/* A launcher's own verdict would say nothing, so that of the program it ran takes its place. */
static void report(struct hw_analysis *analysis, const char *path, char *const *children,
		   size_t child_count)
{
	static struct hw_analysis launched;
	const struct hw_recording *recording = &analysis->file.recording;
	struct hw_principal principal;

	launched.query = analysis->query;
	if (!hw_principal_find(&principal, recording, children, child_count) ||
	    !hw_recording_file_read(&launched.file, principal.path)) {
		print_verdict(analysis, path, children, child_count);
		return;
	}
	print_verdict(&launched, principal.path, principal.children, principal.child_count);

	struct hw_page page = hw_page_on(stderr);
	hw_print_label(&page, "");
	hw_print_wrapped(&page, HW_LABEL_COLUMNS,
			 "%s is the recording of the command itself, which only launched it.",
			 relative(path));
}

/* If there is none, the library has said why. */
static bool find_recording(struct hw_recording_file *file, char path[PATH_MAX], const char *program,
			   const struct hw_child *child)
{
	size_t length = strlen(path);

	if (hw_exit_status_is_childs(file, path, child))
		return true;
	/* Where it went if another process had the path. */
	sprintf(path + length, ".%d", child->pid);
	if (hw_exit_status_is_childs(file, path, child))
		return true;
	path[length] = '\0';
	return hw_exit_status_note_unloadable(path, program, child) &&
	       hw_recording_file_read(file, path);
}

static int run(const struct hw_command *command, int argc, char **argv)
{
	static struct hw_settings settings;
	static const struct hw_query query;
	static struct hw_analysis analysis = { .query = &query };
	char pattern[PATH_MAX], path[PATH_MAX];
	struct request request = parse(command, argc, argv);

	if (request.isolated)
		hw_isolation_prepare(request.isolated, request.argv);
	hw_environment_prepare(request.configuration ?: "", &settings);
	free(request.configuration);
	const char *output = request.output ?: settings.output;
	int error = hw_output_resolve(pattern, output, basename(*request.argv))
			    ?: hw_output_expand(path, pattern, INT_MAX);
	if (error < 0)
		hw_die("cannot use the path \"%.200s\": %s", output, strerror(-error));

	struct hw_child child = hw_child_run(request.argv, pattern);
	hw_output_expand(path, pattern, child.pid);
	if (settings.mode == HW_MODE_OFF ||
	    !find_recording(&analysis.file, path, *request.argv, &child))
		return child.status;
	hw_exit_status_note_death(&analysis.file, path, &child);
	size_t child_count;
	char **children = find_children(pattern, path, &child, &child_count);
	if (!request.quiet)
		report(&analysis, path, children, child_count);
	hw_isolation_check(&analysis.file.recording, children, child_count);
	hw_keep_names_of_run(path, children, child_count, settings.max_bytes, request.quiet);
	return child.status;
}

const struct hw_command hw_run_command = {
	.name = "run",
	.summary = "Record a command, and give the verdict when it ends",
	.usage = "[OPTION...] -- COMMAND [ARGUMENT...]",
	.options = "  -o, --output FILE    the recording; by default heapwhy.PROGRAM.PID.hw\n"
		   "      --exact          count every block, in place of sampling; slower\n"
		   "      --scan           tell lost memory from held, and what holds it; pauses "
		   "the program\n"
		   "      --isolate FUNCTION\n"
		   "                       give what is allocated under a function an arena of its "
		   "own\n"
		   "      --conf K:V,...   settings, as in HEAPWHY_CONF: output, mode, overhead, "
		   "interval,\n"
		   "                       max_size, duration and tag.KEY\n"
		   "  -q, --quiet          print no verdict\n",
	.run = run,
};
