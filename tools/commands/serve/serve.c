#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/commands/serve/http.h"
#include "tools/options.h"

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

static struct hw_catalogue catalogue = { .most = USUAL_RECORDINGS };
static const char *address;

static int run(struct hw_query *query)
{
	hw_metrics_check(query);
	for (size_t i = 0; i < query->path_count; i++)
		check_path(query->paths[i]);

	struct hw_listener listener = hw_listen(address);
	if (!listener.is_loopback)
		hw_warn("warning: anyone who can reach %s can read these recordings", listener.url);
	hw_catalogue_begin(&catalogue, query);
	hw_http_serve(&listener, &catalogue);
	return 0;
}

static const struct hw_option options[] = {
	{ "--listen", "HOST:PORT", hw_take_text, &address,
	  .help = "127.0.0.1:9747 by default; port 0 is any free one" },
	{ HW_OPTION_LIMIT },
	{ HW_OPTION_ALONE },
	{ HW_OPTION_METRIC_SITES },
	{ "--max-recordings", "N", hw_take_count, &catalogue.most,
	  .help = "serve the N that were written last; 200 by default" },
	{ "--json", .take = hw_take_refusal,
	  .to = "serve has no JSON; see `heapwhy fleet --json`" },
	{ 0 },
};

const struct hw_command hw_serve_command = {
	.name = "serve",
	.summary = "Serve metrics, profiles and reports of recordings as they grow",
	.usage = "[OPTION...] FILE|DIRECTORY...",
	.operands = HW_READS_MANY,
	.options = options,
	.run = run,
};
