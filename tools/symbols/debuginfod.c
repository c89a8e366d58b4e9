/*
 * Each query runs in a worker. The client library has no limit on connecting or on resolving a
 * name, and if a query is cancelled, it caches the file as one that no server has.
 */
#include "tools/symbols/debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "tools/cli.h"
#include "tools/worker.h"

/* Opened only when it is needed, since it brings in libcurl. */
#define LIBRARY "libdebuginfod.so.1"
#define USUAL_PATIENCE_SECONDS 5
#define QUIET_MS 1000
/* As long as the library remembers that a file was not found. */
#define REST_SECONDS 600
/* The library looks in its cache only if it has a server. This one fails without a packet sent. */
#define MALFORMED_URL "http://["

struct request {
	enum hw_fetched kind;
	const uint8_t *id;
	size_t id_bytes;
	bool is_offline;
	char *path, *problem; /* neither, if no server has it */
};

/* Until then no server is asked. Each of `serve`'s workers would otherwise wait anew. */
static double *rested_seconds;

/* Before any worker is forked. */
__attribute__((constructor)) static void share_rest(void)
{
	const char *urls = getenv(HW_DEBUGINFOD_URLS);

	if (!urls || !urls[strspn(urls, " ")])
		return;

	void *page = mmap(NULL, sizeof *rested_seconds, PROT_READ | PROT_WRITE,
			  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	rested_seconds = hw_need(page == MAP_FAILED ? NULL : page);
}

/* 0 is for ever, as it is to the library. */
static unsigned patience_seconds(void)
{
	const char *text = getenv("DEBUGINFOD_TIMEOUT");

	return text ? (unsigned)MIN(MAX(strtol(text, NULL, 10), 0), INT_MAX)
		    : USUAL_PATIENCE_SECONDS;
}

static const char *(*answering_url)(void *client);

/* Until a server answers, `bytes` counts the library's own loops. */
static int note_progress(void *client, long bytes, long total_bytes)
{
	static long last_bytes;

	(void)total_bytes;
	if (answering_url(client) && bytes != last_bytes)
		alarm(patience_seconds());
	last_bytes = bytes;
	return 0;
}

/* Writes the path, or nothing. */
static const char *ask(FILE *out, void *item, void *context)
{
	const struct request *request = item;
	void *library = dlopen(LIBRARY, RTLD_NOW);

	(void)context;
	if (!library)
		return LIBRARY " is not installed";

	void *(*begin)(void) = dlsym(library, "debuginfod_begin");
	void (*watch)(void *, int (*)(void *, long, long)) =
		dlsym(library, "debuginfod_set_progressfn");
	int (*find)(void *, const uint8_t *, int, char **) =
		dlsym(library, request->kind == HW_FETCH_BINARY ? "debuginfod_find_executable"
								: "debuginfod_find_debuginfo");
	answering_url = dlsym(library, "debuginfod_get_url");
	if (!begin || !watch || !find || !answering_url)
		return LIBRARY " is too old";
	if (request->is_offline)
		setenv(HW_DEBUGINFOD_URLS, MALFORMED_URL, 1);

	void *client = hw_need(begin());
	char *path;
	watch(client, note_progress);
	int result = find(client, request->id, (int)request->id_bytes, &path);
	if (result >= 0)
		fputs(path, out);
	return result >= 0 || result == -ENOENT ? "" : strerror(-result);
}

static void take_answer(struct hw_outcome *outcome, void *item, void *context)
{
	struct request *request = item;

	(void)context;
	if (outcome->problem)
		request->problem = hw_format("%s", outcome->problem);
	else if (outcome->count > 0)
		request->path = hw_format("%.*s", (int)outcome->count, outcome->bytes);
}

static void tell_of_failure(const char *problem, const char *module, double waited_seconds)
{
	static bool has_told;

	if (patience_seconds() && waited_seconds >= patience_seconds()) {
		*rested_seconds = hw_steady_seconds() + REST_SECONDS;
		hw_warn("warning: gave up on debuginfod after %.0f s, at %s; set "
			"DEBUGINFOD_TIMEOUT "
			"to wait longer, or unset " HW_DEBUGINFOD_URLS,
			waited_seconds, module);
	} else if (!has_told) {
		has_told = true;
		hw_warn("warning: cannot ask debuginfod for %s: %s", module, problem);
	}
}

char *hw_debuginfod_fetch(enum hw_fetched kind, const uint8_t *id, size_t id_bytes,
			  const char *module)
{
	if (!rested_seconds || !getenv(HW_DEBUGINFOD_URLS) || id_bytes == 0)
		return NULL;

	double began = hw_steady_seconds();
	struct request request = { kind, id, id_bytes, .is_offline = began < *rested_seconds };
	struct hw_pool pool = { ask, take_answer, .limit_seconds = patience_seconds(), .width = 1 };
	struct pollfd worker;

	hw_pool_add(&pool, &request);
	if (hw_pool_advance(&pool, &worker) && poll(&worker, 1, QUIET_MS) == 0)
		hw_warn("waiting for debuginfod to send %s's %s", module,
			kind == HW_FETCH_BINARY ? "binary" : "debug file");
	hw_pool_drain(&pool);
	if (request.problem && !request.is_offline)
		tell_of_failure(request.problem, module, hw_steady_seconds() - began);
	free(request.problem);
	return request.path;
}
