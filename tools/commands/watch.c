/* `watch` and `attach`: the two ways to a process that is already running. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "stats/format/settings.h"
#include "tools/commands/run/run.h"
#include "tools/options.h"
#include "tools/symbols/keep.h"
#include "tools/target/room.h"
#include "tools/target/session.h"
#include "tools/target/target.h"
#include "tools/views/verdict.h"
#include "tools/words/words.h"

#define USUAL_SECONDS 30
#define PROGRESS_MS 500

static struct hw_session session;
static char *configuration;

static int hold_signals(void)
{
	sigset_t endings;

	sigemptyset(&endings);
	sigaddset(&endings, SIGINT);
	sigaddset(&endings, SIGTERM);
	sigaddset(&endings, SIGHUP);
	sigprocmask(SIG_BLOCK, &endings, NULL);
	signal(SIGPIPE, SIG_IGN);
	return signalfd(-1, &endings, SFD_CLOEXEC);
}

/* They stay open, so that names can be found after the process has ended. */
static void search_its_root(struct hw_query *query)
{
	const char **next = query->debug_directories;
	struct hw_target target;

	hw_target_open(&target, session.pid);

	int root = hw_target_file(&target, "root", O_PATH),
	    program = hw_target_file(&target, "exe", O_PATH);
	while (*next)
		next++;
	if (root >= 0 && next + 3 <= query->debug_directories + HW_MAX_REPEATS) {
		*next++ = hw_format("/proc/%d/fd/%d", getpid(), root);
		*next++ = hw_format("/proc/%d/fd/%d/usr/lib/debug", getpid(), root);
		*next = hw_format("/proc/%d/fd/%d", getpid(), program);
	}
	hw_target_close(&target);
}

static void print_first_look(const struct hw_query *query)
{
	static struct hw_analysis analysis;

	if (hw_analysis_open(&analysis, query, session.path, HW_DEPTH_VERDICT))
		hw_print_first_look(stderr, &analysis);
	hw_analysis_close(&analysis);
	fputc('\n', stderr);
}

static void print_progress(double seconds, double first_bytes, bool is_redrawn)
{
	double bytes = (double)hw_thread_status(session.pid, "VmRSS:");
	const char *doing = session.attaches ? "Attached" : "Watching";

	if (!is_redrawn)
		fprintf(stderr, "%s%s%s. Ctrl-C gives the verdict%s.\n", doing,
			session.seconds > 0 ? " for " : "",
			session.seconds > 0 ? HW_SECONDS(session.seconds) : "",
			session.seconds > 0 ? " sooner" : "");
	else
		fprintf(stderr, "\r%s: %.0f s%s%s, RSS %s (%s%s). Ctrl-C ends it.\033[K", doing,
			seconds, session.seconds > 0 ? " of " : "",
			session.seconds > 0 ? HW_SECONDS(session.seconds) : "", HW_BYTES(bytes),
			bytes >= first_bytes ? "+" : "", HW_BYTES(bytes - first_bytes));
}

/* Until the session ends, or a signal comes. */
static void follow(int signals, bool is_quiet)
{
	struct pollfd waits[] = { { session.line, POLLIN, 0 }, { signals, POLLIN, 0 } };
	double start = hw_steady_seconds(),
	       first_bytes = (double)hw_thread_status(session.pid, "VmRSS:");
	bool is_redrawn = !is_quiet && isatty(STDERR_FILENO);

	do
		if (!is_quiet)
			print_progress(hw_steady_seconds() - start, first_bytes, is_redrawn);
	while (poll(waits, 2, is_redrawn ? PROGRESS_MS : -1) == 0);
	if (is_redrawn)
		fputs("\r\033[K", stderr);
}

static int record(struct hw_query *query)
{
	static struct hw_recording_file file;
	static struct hw_settings settings;
	char *all = hw_format("%s,%s", getenv("HEAPWHY_CONF") ?: "", configuration ?: "");

	hw_settings_parse(&settings, all);
	free(all);
	session.pid = hw_target_choose(query->path);
	session.output = query->output;
	session.configuration = configuration;
	session.seconds = session.seconds ?: settings.duration_seconds ?: session.attaches ? 0 : USUAL_SECONDS;

	int signals = hold_signals();
	hw_session_start(&session);
	if (session.attaches)
		search_its_root(query);
	if (!hw_session_await(&session)) {
		hw_session_stop(&session);
		return HW_EXIT_USAGE;
	}
	if (!query->quiet && !session.attaches)
		print_first_look(query);
	follow(signals, query->quiet);
	hw_session_stop(&session);

	/* Let a new Ctrl-C end the analysis. */
	sigset_t interruption;
	sigemptyset(&interruption);
	sigaddset(&interruption, SIGINT);
	signal(SIGINT, SIG_IGN);
	signal(SIGINT, SIG_DFL);
	sigprocmask(SIG_UNBLOCK, &interruption, NULL);
	hw_keep_within_room();
	if (session.attaches)
		hw_keep_names_of_run(session.path, NULL, 0, settings.max_bytes, query);
	if (!query->quiet && hw_recording_file_read(&file, session.path))
		hw_run_report(&file, session.path);
	return 0;
}

static int attach(struct hw_query *query)
{
	session.attaches = true;
	return record(query);
}

#define OPTIONS(duration_help)                                                                     \
	{ HW_OPTION_OUTPUT("the recording; by default heapwhy.PROGRAM.PID.hw") },                  \
		{ "--duration", "TIME", hw_take_seconds, &session.seconds,                         \
		  .help = (duration_help) },                                                       \
		{ HW_OPTION_LIMIT },                                                               \
		{ "--conf", "K:V,...", hw_take_list, &configuration,                               \
		  .help = "settings, as in HEAPWHY_CONF: overhead, interval, max_size, "           \
			  "max_total_size and tag.KEY" },                                          \
	{                                                                                          \
		HW_OPTION_QUIET("print no verdict")                                                \
	}

const struct hw_command hw_watch_command = {
	.name = "watch",
	.summary = "Explain a running process by only reading it",
	.usage = "[OPTION...] PID",
	.operands = HW_TAKES_PID,
	.options =
		(const struct hw_option[]){ OPTIONS("how long to watch; by default 30s"), { 0 } },
	.run = record,
};

const struct hw_command hw_attach_command = {
	.name = "attach",
	.summary = "Sample a running process, to name the code",
	.usage = "[OPTION...] PID",
	.operands = HW_TAKES_PID,
	.options =
		(const struct hw_option[]){ OPTIONS("how long to record; by default until Ctrl-C"),
					    { HW_OPTION_DEBUG_DIRECTORY },
					    { 0 } },
	.run = attach,
};
