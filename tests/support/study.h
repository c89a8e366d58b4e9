/* tests/support/study.h: takes bytes through the whole of stats/, with frames that have no names.
 */
#pragma once
#include "tools/words/verdict.h"

struct study {
	struct hw_recording recording;
	struct hw_timeline timeline;
	struct hw_call *calls; /* one for each frame */
	struct hw_attribution attribution;
	struct hw_profile profile;
	struct hw_verdict verdict;
};

/* NULL if the bytes cannot be read, or have no snapshot. They must outlive the study. */
struct study *study_open(const uint8_t *bytes, size_t count, double limit_bytes);
void study_free(struct study *study);
/* The offset in its module of a site's call. */
uint64_t study_offset(const struct study *study, const struct hw_site *site);

#define STUDY_SUMMARY(study) (hw_verdict_summary(&(study)->profile, &(study)->verdict).text)

/* A sink that grows. */
struct byte_buffer {
	uint8_t *bytes;
	size_t count, capacity;
};

hw_sink append_to_buffer;
