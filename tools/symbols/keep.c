#include "tools/symbols/keep.h"

#include <errno.h>
#include <stdlib.h>

#include "tools/cli.h"
#include "tools/symbols/append.h"
#include "tools/symbols/build.h"
#include "tools/words/words.h"

static int write_to_stream(void *out, const uint8_t *bytes, size_t count)
{
	return fwrite(bytes, 1, count, out) == count ? 0 : -ENOMEM;
}

/* The kernel's own pages and generated code have no file to lose. */
static bool has_file(const struct hw_module_identity *module)
{
	return !module->named && strchr(module->path, '/');
}

void hw_keep_encode(struct hw_kept *kept, const struct hw_recording *recording,
		    const char *const *directories, FILE *out)
{
	static struct hw_encoder encoder;
	struct hw_build **builds = hw_need(calloc(recording->module_count + 1, sizeof(void *)));

	hw_builds_retain();
	hw_encoder_init(&encoder, write_to_stream, out);
	for (uint32_t frame = 0; frame < recording->frame_count; frame++) {
		uint32_t module = recording->frames[frame].module;

		builds[module] = builds[module] ?: hw_build_of(&recording->modules[module]);
		struct hw_frame_names names =
			hw_build_names(builds[module], recording, frame, directories);
		for (unsigned place = 0; names.origin == HW_NAMES_FOUND && place < names.count;
		     place++)
			hw_encode_name(&encoder, frame, place, &names.calls[place]);
		kept->added_frames += names.origin == HW_NAMES_FOUND;
		if (names.origin == HW_NAMES_MISSING && has_file(&recording->modules[module])) {
			kept->missing_frames++;
			hw_build_warn_once(builds[module]);
		}
	}
	free(builds);
	hw_builds_release();

	/* The recorder tells a finished recording, which it may replace, by its last record. */
	if (kept->added_frames > 0 && recording->ending != HW_ENDED_CUT)
		hw_encode_numbers(&encoder, HW_RECORD_END, &(uint64_t){ recording->end }, 1);
	hw_check_memory(hw_encoder_flush(&encoder));
}

static void add_names(struct hw_kept *kept, const struct hw_recording_file *file, const char *path,
		      const char *const *directories, uint64_t max_bytes)
{
	char *bytes;
	size_t count;
	FILE *out = hw_need(open_memstream(&bytes, &count));

	hw_keep_encode(kept, &file->recording, directories, out);
	hw_close_memory(out);
	if (count > 0 && file->recording.whole_bytes + count > max_bytes)
		snprintf(kept->problem, sizeof kept->problem,
			 "%s of names would take it past its limit of %s", HW_BYTES(count),
			 HW_BYTES(max_bytes));
	else if (count > 0)
		snprintf(kept->problem, sizeof kept->problem, "%s",
			 hw_append_records(file, path, bytes, count) ?: "");
	free(bytes);
}

bool hw_keep_names(struct hw_kept *kept, const char *path, const char *const *directories,
		   uint64_t max_bytes)
{
	struct hw_recording_file file;
	bool readable = hw_recording_file_read_with(&file, path, HW_LOCKS_UNKNOWN);

	*kept = (struct hw_kept){ .finished = readable && !file.being_written };
	if (!readable)
		snprintf(kept->problem, sizeof kept->problem, "%s", file.problem);
	else if (!kept->finished)
		snprintf(kept->problem, sizeof kept->problem,
			 "its process is still running; `heapwhy names -o COPY` makes a copy with "
			 "names");
	else if (file.recording.damaged)
		snprintf(kept->problem, sizeof kept->problem,
			 "it is damaged at byte %zu; `heapwhy names -o COPY` copies what comes "
			 "before, "
			 "with names",
			 file.recording.whole_bytes);
	else
		add_names(kept, &file, path, directories, max_bytes);
	hw_recording_file_free(&file);
	return !*kept->problem;
}
