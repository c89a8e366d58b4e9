#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/commands/serve/http.h"

#define USUAL_RECORDINGS 200

/* A recording may appear later. A missing directory is more likely a slip. */
static void check_path(const char *path)
{
	if (access(path, F_OK) == 0)
		return;

	int error = errno;
	char *directory = hw_format("%.*s.", (int)(basename(path) - path), path);
	if (error != ENOENT || !strstr(basename(path), ".hw") || access(directory, F_OK) != 0)
		hw_die("cannot read %s: %s", path, strerror(error));
	hw_warn("warning: %s is not there yet; it will be served when it is", path);
	free(directory);
}

static size_t parse_most(const char *text)
{
	char *end;
	long most = strtol(text, &end, 10);

	if (most < 1 || *end)
		hw_die("--max-recordings: \"%s\" is no positive number", text);
	return (size_t)most;
}

static int run(const struct hw_command *command, int argc, char **argv)
{
	static struct hw_query query;
	static struct hw_catalogue catalogue = { .query = &query };
	const char *address = NULL, *limit = NULL, *top = NULL, *most = NULL;
	const struct hw_own_option own[] = { { "listen", true, &address },
					     { "limit", true, &limit },
					     { "top", true, &top },
					     { "max-recordings", true, &most },
					     { 0 } };

	hw_query_parse_many(&query, command, argc, argv, own);
	if (query.json)
		hw_die("serve has no JSON; see `heapwhy fleet --json`");
	catalogue.options = hw_metrics_options_of(limit, top);
	catalogue.most = most ? parse_most(most) : USUAL_RECORDINGS;
	for (size_t i = 0; i < query.path_count; i++)
		check_path(query.paths[i]);

	struct hw_listener listener = hw_listen(address);
	if (!listener.is_loopback)
		hw_warn("warning: anyone who can reach %s can read these recordings", listener.url);
	hw_catalogue_begin(&catalogue);
	hw_http_serve(&listener, &catalogue);
	return 0;
}

const struct hw_command hw_serve_command = {
	.name = "serve",
	.summary = "Serve metrics, profiles and reports of recordings as they grow",
	.usage = "[OPTION...] FILE|DIRECTORY...",
	.options = "      --listen HOST:PORT\n"
		   "                       127.0.0.1:9747 by default; port 0 is any free "
		   "one\n" HW_METRICS_OPTIONS "      --max-recordings N\n"
		   "                       serve the N that were written last; 200 by default\n",
	.has_no_json = true,
	.run = run,
};
