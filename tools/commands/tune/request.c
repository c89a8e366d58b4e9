#include "tools/commands/tune/request.h"

#include <errno.h>
#include <stdlib.h>

#define USUAL_RUNS 3

static struct hw_tune_request asked = { .runs = USUAL_RUNS };

static void take_runs(const struct hw_option *option, const char *text)
{
	char *end;
	long runs = strtol(text, &end, 10);

	if (runs < 1 || runs > HW_MAX_RUNS_ASKED || end[strspn(end, " ")])
		hw_die("--runs: \"%s\" is no number from 1 to %d", text, HW_MAX_RUNS_ASKED);
	*(size_t *)option->to = (size_t)runs;
}

static void take_command(const struct hw_option *option, const char *text)
{
	if (!text[strspn(text, " \t\n")])
		hw_die("%s: the command is empty", option->name);
	hw_take_text(option, text);
}

static void take_try(const struct hw_option *option, const char *text)
{
	struct hw_tune_request *request = option->to;

	if (request->try_count == HW_MAX_USER_TRIALS)
		hw_die("--try may be given at most %d times", HW_MAX_USER_TRIALS);

	struct hw_conf *conf = &request->tries[request->try_count++];
	int error = hw_conf_read(conf, text);
	if (error == -E2BIG || strlen(conf->text) >= HW_CONF_BYTES / 2)
		hw_die("--try: the settings must be under %d bytes", HW_CONF_BYTES / 2);
	if (error || !*conf->text)
		hw_die("--try: \"%s\" is no list of key:value, such as narenas:2,tcache:false",
		       text);
}

static void add_metric(struct hw_tune_request *request, const char *name, const char *pattern)
{
	if (request->metric_count == HW_MAX_METRICS)
		hw_die("at most %d figures can be picked up by patterns", HW_MAX_METRICS);
	for (size_t i = 0; i < request->metric_count; i++)
		if (strcmp(request->metrics[i].name, name) == 0)
			hw_die("there are two patterns for %s; name one with --metric NAME=REGEX",
			       name);
	hw_metric_compile(&request->metrics[request->metric_count++], name, pattern);
}

static void take_metric(const struct hw_option *option, const char *text)
{
	add_metric(option->to, option->name + strlen("--"), text);
}

static void take_named_metric(const struct hw_option *option, const char *text)
{
	size_t length =
		strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./ ");

	if (length == 0 || length > 32 || text[length] != '=')
		hw_die("--metric: \"%s\" is not NAME=REGEX, with a short and plain name", text);
	add_metric(option->to, hw_format("%.*s", (int)length, text), text + length + 1);
}

const struct hw_option hw_tune_options[] = {
	{ "--runs", "N", take_runs, &asked.runs, .help = "runs of each setting; by default 3" },
	{ "--try", "CONF", take_try, &asked,
	  .help = "also try these settings, as in MALLOC_CONF, or glibc's, such as "
		  "MALLOC_ARENA_MAX=4" },
	{ "--load", "CMD", take_command, &asked.load,
	  .help = "for a server: a shell command that drives each run" },
	{ "--ready", "CMD", take_command, &asked.ready,
	  .help = "begin the load once this succeeds, and not once the server listens" },
	{ "--prepare", "CMD", take_command, &asked.prepare,
	  .help = "run this before each run, to reset files" },
	{ "--duration", "TIME", hw_take_seconds, &asked.duration_seconds,
	  .help = "stop a program that does not end, and has no load" },
	{ "--timeout", "TIME", hw_take_seconds, &asked.timeout_seconds,
	  .help = "a longer run has hung; by default 4 times the usual" },
	{ "--throughput", "REGEX", take_metric, &asked,
	  .help = "pick the throughput out of the load's output" },
	{ "--latency", "REGEX", take_metric, &asked,
	  .help = "pick the latency out of the load's output" },
	{ "--metric", "NAME=REGEX", take_named_metric, &asked,
	  .help = "pick another figure out of the load's output" },
	{ HW_OPTION_JSON },
	{ HW_OPTION_QUIET("show no progress") },
	{ 0 },
};

struct hw_tune_request hw_tune_request_of(const struct hw_query *query)
{
	if (asked.load && asked.duration_seconds > 0)
		hw_die("--duration and --load both say when a run ends; give one");
	if (asked.ready && !asked.load)
		hw_die("--ready says when the load may begin, so it needs --load");
	if (asked.timeout_seconds > 0 && asked.timeout_seconds <= asked.duration_seconds)
		hw_die("--timeout must be longer than --duration");
	asked.argv = query->paths;
	return asked;
}
