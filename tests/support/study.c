#include "tests/support/study.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

static size_t calls_of(void *calls, uint32_t frame, const struct hw_call **found)
{
	*found = (struct hw_call *)calls + frame;
	return 1;
}

static int analyse(struct study *study, double limit_bytes)
{
	const struct hw_recording *recording = &study->recording;

	study->calls = calloc(recording->frame_count + 1, sizeof *study->calls);
	if (!study->calls)
		return -ENOMEM;
	for (uint32_t frame = 0; frame < recording->frame_count; frame++)
		study->calls[frame] = (struct hw_call){ .module = hw_module_name(hw_frame_module(
								&study->recording, frame)),
							.frame = frame,
							.function_id = frame };

	const struct hw_namer namer = { calls_of, NULL, study->calls, NULL };
	int error = hw_timeline_build(&study->timeline, recording, 0, INFINITY, 4096)
			    ?: hw_attribute(&study->attribution, recording,
					    study->timeline.histories, &namer, NULL);
	if (error)
		return error;
	size_t snapshots = recording->ending == HW_ENDED_EXIT
				   ? hw_timeline_before_teardown(&study->timeline)
				   : study->timeline.count;
	return hw_profile_build(&study->profile, recording, &study->timeline, snapshots,
				&study->attribution)
		       ?: hw_verdict_reach(&study->verdict, &study->profile,
					   &(struct hw_setting){ .limit_bytes = limit_bytes });
}

struct study *study_open(const uint8_t *bytes, size_t count, double limit_bytes)
{
	struct study *study = calloc(1, sizeof *study);

	if (study &&
	    (hw_recording_parse(&study->recording, bytes, count) || analyse(study, limit_bytes))) {
		study_free(study);
		return NULL;
	}
	return study;
}

void study_free(struct study *study)
{
	hw_profile_free(&study->profile);
	hw_attribution_free(&study->attribution);
	hw_timeline_free(&study->timeline);
	hw_recording_free(&study->recording);
	free(study->calls);
	free(study);
}

uint64_t study_offset(const struct study *study, const struct hw_site *site)
{
	return site->call ? study->recording.frames[site->call->frame].address : 0;
}

int append_to_buffer(void *context, const uint8_t *bytes, size_t count)
{
	struct byte_buffer *buffer = context;

	if (buffer->count + count > buffer->capacity) {
		uint8_t *grown = realloc(buffer->bytes, 2 * (buffer->count + count));

		if (!grown)
			return -ENOMEM;
		buffer->bytes = grown;
		buffer->capacity = 2 * (buffer->count + count);
	}
	memcpy(buffer->bytes + buffer->count, bytes, count);
	buffer->count += count;
	return 0;
}
