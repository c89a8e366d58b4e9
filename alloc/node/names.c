#include "alloc/node/names.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "alloc/stack/frames.h"
#include "stats/format/scripts.h"

#define PATH_BYTES 1024
/* Past this, the line is minified code's, where many functions have one name. */
#define MOST_WRITTEN_COLUMNS 500

static char roots[2][PATH_BYTES];
static int64_t start_ns;

void hw_script_names_init(const char *main_script)
{
	const char *slash = strrchr(main_script, '/');

	start_ns = hw_clock_ns(CLOCK_REALTIME);
	snprintf(roots[0], sizeof roots[0], "%.*s", slash ? (int)(slash - main_script) : 0,
		 main_script);
	if (!getcwd(roots[1], sizeof roots[1]))
		*roots[1] = '\0';
}

static bool begins(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

/* An ES module is known by its URL. A query may hold a secret, and a `data:` URL is the source. */
static const char *path_of(const char *script, char path[PATH_BYTES])
{
	size_t length = 0;

	if (strncasecmp(script, "data:", 5) == 0)
		return "data:";
	if (!begins(script, "file://")) {
		/* So may what comes before a host's name. */
		const char *host = strstr(script, "://"),
			   *past = host ? host + 3 + strcspn(host + 3, "@/") : NULL;

		script = past && *past == '@' ? past + 1 : script;
		snprintf(path, PATH_BYTES, "%.*s", (int)strcspn(script, host ? "?#\n" : "?\n"),
			 script);
		return path;
	}
	for (const char *at = script + 7; *at && !strchr("?#", *at) && length < PATH_BYTES - 1;
	     at++) {
		bool escaped = *at == '%' && isxdigit((unsigned char)at[1]) &&
			       isxdigit((unsigned char)at[2]);

		path[length++] =
			(char)(escaped ? strtol((char[]){ at[1], at[2], 0 }, NULL, 16) : *at);
		at += escaped ? 2 : 0;
	}
	path[length] = '\0';
	return path;
}

static const char *from_root(const char *path)
{
	for (size_t i = 0; i < sizeof roots / sizeof *roots; i++)
		if (*roots[i] && begins(path, roots[i]) && path[strlen(roots[i])] == '/')
			return path + strlen(roots[i]) + 1;
	return path;
}

/* 0 if the file may not be the one that was loaded, as after a deployment. */
static uint32_t size_of(const char *path)
{
	struct stat status;

	return *path == '/' && stat(path, &status) == 0 &&
			       status.st_ctim.tv_sec * HW_SECOND + status.st_ctim.tv_nsec <=
				       start_ns
		       ? (uint32_t)status.st_size
		       : 0;
}

uint32_t hw_script_remark(const char *remark)
{
	return hw_named_frame(
		HW_BUILT_IN,
		&(struct hw_frame_name){ .function = remark, .wrapper_hint = HW_HINT_WRAPPER });
}

uint32_t hw_script_frame(const struct hw_script_call *call)
{
	char decoded[PATH_BYTES], package[NAME_MAX], home[PATH_BYTES + 32];

	if (strstr(call->script, HW_AGENT))
		return 0;
	if (!*call->script)
		return hw_script_remark(*call->function ? call->function : HW_ANONYMOUS);

	const char *path = path_of(call->script, decoded);
	bool is_nodes = begins(path, "node:");
	bool is_minified = call->column > MOST_WRITTEN_COLUMNS;
	/* Only its place tells one anonymous function from the next. */
	snprintf(home, sizeof home, is_minified ? "%s:%u:%u" : "%s:%u", path,
		 *call->function && !is_minified ? 0 : call->line, call->column);
	const struct hw_frame_name name = {
		.function = *call->function   ? call->function
			    : call->top_level ? HW_TOP_LEVEL
					      : HW_ANONYMOUS,
		.file = path,
		.home = home,
		.line = call->line,
		.column = is_nodes ? 0 : call->column,
		.script_bytes = size_of(path),
		.wrapper_hint =
			is_nodes || call->charged_to_caller ? HW_HINT_WRAPPER : HW_HINT_USER,
	};
	return hw_named_frame(is_nodes ? "node" : hw_package_of(path, package) ?: from_root(path), &name);
}

static const struct hw_frame_name *name_of(uint32_t frame)
{
	return hw_frames_at(frame)->name;
}

bool hw_script_is_built_in(uint32_t frame)
{
	return !*name_of(frame)->file;
}

bool hw_script_answers_for_callbacks(uint32_t frame)
{
	const struct hw_frame_name *name = name_of(frame);

	return name->wrapper_hint == HW_HINT_WRAPPER ||
	       (strcmp(name->function, HW_ANONYMOUS) != 0 &&
		strcmp(name->function, HW_TOP_LEVEL) != 0);
}

static bool is_buffers_own(uint32_t frame)
{
	const char *file = name_of(frame)->file;

	return strcmp(file, "node:buffer") == 0 || strcmp(file, "node:internal/buffer") == 0;
}

/* Of a trace whose first `count` frames are built-ins or Buffer's own. 0 if there is none. */
static uint32_t remark_on(const struct hw_trace *trace, uint32_t count, bool in_script_heap)
{
	bool is_buffer = false;

	for (uint32_t i = 0; i < count; i++) {
		if (!is_buffers_own(trace->frames[i]))
			continue;
		/* A pool's own objects stay as long as it does, and say nothing of who keeps it. */
		if (strcmp(name_of(trace->frames[i])->function, "createPool") == 0)
			return hw_script_remark(HW_REMARK_POOL);
		is_buffer = true;
	}
	return is_buffer && in_script_heap ? hw_script_remark(HW_REMARK_BUFFER) : 0;
}

void hw_script_trace_seal(struct hw_trace *trace, bool in_script_heap)
{
	uint32_t *frames = trace->frames, plumbing = 0, wrappers = 0;

	while (plumbing + 1 < trace->depth &&
	       (hw_script_is_built_in(frames[plumbing]) || is_buffers_own(frames[plumbing])))
		plumbing++;
	while (wrappers < trace->depth &&
	       name_of(frames[wrappers])->wrapper_hint == HW_HINT_WRAPPER)
		wrappers++;

	uint32_t remark = remark_on(trace, plumbing, in_script_heap);
	if (wrappers == trace->depth) {
		/* Its innermost frame will be its site. */
		trace->depth -= plumbing;
		memmove(frames, frames + plumbing, trace->depth * sizeof *frames);
	} else if (remark) {
		memmove(frames + 1, frames, trace->depth++ * sizeof *frames);
		*frames = remark;
	}
	hw_trace_seal(trace);
}
