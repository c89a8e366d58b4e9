#include <stdlib.h>
#include <sys/stat.h>

#include "tools/commands/report/output.h"
#include "tools/options.h"
#include "tools/symbols/build.h"
#include "tools/symbols/keep.h"
#include "tools/views/text.h"

static void tell(const struct hw_query *query, const char *path, const struct hw_kept *kept)
{
	struct hw_page page = hw_page_on(stdout);

	if (query->quiet || strcmp(path, "-") == 0)
		return;
	if (kept->added_frames > 0)
		hw_print(&page, HW_PLAIN, "%s: kept the names of %zu frame%s", path,
			 kept->added_frames, kept->added_frames == 1 ? "" : "s");
	else
		hw_print(&page, HW_PLAIN, "%s: no names to add", path);
	if (kept->missing_frames > 0)
		hw_print(&page, HW_PLAIN, "; %zu left without, for want of the binary",
			 kept->missing_frames);
	hw_print_newline(&page);
}

static void copy_with_names(const struct hw_query *query)
{
	static struct hw_recording_file file;
	struct hw_kept kept = { .added_frames = 0 };
	char *bytes;
	size_t count;

	hw_output_check(query->output, query);
	if (!hw_recording_file_read(&file, query->path))
		hw_die("cannot read %s: %s", query->path, file.problem);

	FILE *out = hw_need(open_memstream(&bytes, &count));
	fwrite(file.recording.bytes, 1, file.recording.whole_bytes, out);
	hw_keep_encode(&kept, &file.recording, query->debug_directories, out);
	hw_close_memory(out);
	if (count > HW_MAX_FILE_BYTES)
		hw_die("with its names, %s is larger than a recording can be, 1 GiB", query->path);
	/* A recording is private to its owner. */
	umask(0077);
	hw_output_write(query->output, bytes, count);
	free(bytes);
	tell(query, query->output, &kept);
}

static int run(struct hw_query *query)
{
	int status = 0;

	if (query->output && query->path_count > 1)
		hw_die("-o copies one recording, but names was also given \"%s\"", query->paths[1]);
	if (query->output) {
		copy_with_names(query);
		return hw_finish_output(0);
	}
	hw_builds_retain();
	for (size_t i = 0; i < query->path_count; i++) {
		const char *path = query->paths[i];
		struct hw_kept kept = { .problem = "standard input needs -o" };

		if (strcmp(path, "-") != 0 &&
		    hw_keep_names(&kept, path, query->debug_directories, HW_MAX_FILE_BYTES)) {
			tell(query, path, &kept);
			continue;
		}
		hw_warn("cannot keep names in %s: %s", path, kept.problem);
		status = HW_EXIT_USAGE;
	}
	hw_builds_release();
	return hw_finish_output(status);
}

static const struct hw_option options[] = {
	{ HW_OPTION_OUTPUT("write a copy, and leave the recording alone; it may be growing") },
	{ HW_OPTION_DEBUG_DIRECTORY },
	{ HW_OPTION_QUIET("print only warnings and errors") },
	{ 0 },
};

const struct hw_command hw_names_command = {
	.name = "names",
	.summary = "Keep the names in a recording, so that it is read without the binaries",
	.usage = "[OPTION...] FILE...",
	.operands = HW_TAKES_FILES,
	.options = options,
	.run = run,
};
