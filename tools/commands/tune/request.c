#include "tools/commands/tune/request.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>

#include "stats/format/quantity.h"

#define USUAL_RUNS 3

enum {
	JSON = 256,
	RUNS,
	TRY,
	LOAD,
	READY,
	PREPARE,
	DURATION,
	TIMEOUT,
	THROUGHPUT,
	LATENCY,
	METRIC,
	VERSION_OPTION
};

static const struct option options[] = {
	{ "json", no_argument, NULL, JSON },
	{ "runs", required_argument, NULL, RUNS },
	{ "try", required_argument, NULL, TRY },
	{ "load", required_argument, NULL, LOAD },
	{ "ready", required_argument, NULL, READY },
	{ "prepare", required_argument, NULL, PREPARE },
	{ "duration", required_argument, NULL, DURATION },
	{ "timeout", required_argument, NULL, TIMEOUT },
	{ "throughput", required_argument, NULL, THROUGHPUT },
	{ "latency", required_argument, NULL, LATENCY },
	{ "metric", required_argument, NULL, METRIC },
	{ "quiet", no_argument, NULL, 'q' },
	{ "version", no_argument, NULL, VERSION_OPTION },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

static size_t parse_runs(const char *text)
{
	char *end;
	long runs = strtol(text, &end, 10);

	if (runs < 1 || runs > HW_MAX_RUNS_ASKED || end[strspn(end, " ")])
		hw_die("--runs: \"%s\" is no number from 1 to %d", text, HW_MAX_RUNS_ASKED);
	return (size_t)runs;
}

static double parse_time(const char *option, const char *text)
{
	double seconds;

	if (hw_parse_seconds(text, &seconds) != 0 || seconds <= 0)
		hw_die("%s: \"%s\" is no time, such as 30s or 5m", option, text);
	return seconds;
}

static char *parse_command(const char *option, char *text)
{
	if (!text[strspn(text, " \t\n")])
		hw_die("%s: the command is empty", option);
	return text;
}

static void add_try(struct hw_tune_request *request, const char *text)
{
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

static void add_named_metric(struct hw_tune_request *request, char *text)
{
	size_t length =
		strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./ ");

	if (length == 0 || length > 32 || text[length] != '=')
		hw_die("--metric: \"%s\" is not NAME=REGEX, with a short and plain name", text);
	add_metric(request, hw_format("%.*s", (int)length, text), text + length + 1);
}

static void take_option(struct hw_tune_request *request, int option, char *value)
{
	request->json |= option == JSON;
	request->quiet |= option == 'q';
	if (option == RUNS)
		request->runs = parse_runs(value);
	else if (option == TRY)
		add_try(request, value);
	else if (option == LOAD)
		request->load = parse_command("--load", value);
	else if (option == READY)
		request->ready = parse_command("--ready", value);
	else if (option == PREPARE)
		request->prepare = parse_command("--prepare", value);
	else if (option == DURATION)
		request->duration_seconds = parse_time("--duration", value);
	else if (option == TIMEOUT)
		request->timeout_seconds = parse_time("--timeout", value);
	else if (option == THROUGHPUT || option == LATENCY)
		add_metric(request, option == LATENCY ? "latency" : "throughput", value);
	else if (option == METRIC)
		add_named_metric(request, value);
}

void hw_tune_request_parse(struct hw_tune_request *request, const struct hw_command *command,
			   int argc, char **argv)
{
	request->runs = USUAL_RUNS;
	for (int option; (option = getopt_long(argc, argv, "+:qh", options, NULL)) != -1;) {
		if (option == VERSION_OPTION)
			hw_print_version();
		if (option == 'h')
			hw_print_help(command, "");
		if (option == '?' || option == ':')
			hw_die_of_option(command, option, argv);
		take_option(request, option, optarg);
	}
	if (optind == argc)
		hw_die("tune needs a command: heapwhy tune [OPTION...] -- COMMAND...");
	if (request->load && request->duration_seconds > 0)
		hw_die("--duration and --load both say when a run ends; give one");
	if (request->ready && !request->load)
		hw_die("--ready says when the load may begin, so it needs --load");
	if (request->timeout_seconds > 0 && request->timeout_seconds <= request->duration_seconds)
		hw_die("--timeout must be longer than --duration");
	request->argv = argv + optind;
}
