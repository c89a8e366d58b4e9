/*
 * tools/recorder/survey.h: looks at the live samples themselves: how old they are, how much of
 * their slabs is free, and whether their pages were ever touched.
 */
#pragma once
#include "tools/recorder/heap/heap.h"
#include "tools/recorder/kernel.h"
#include "tools/recorder/transcript.h"

struct hw_survey_job {
	struct hw_transcript *transcript;
	const struct hw_heap *heap;
	const struct hw_kernel *kernel; /* NULL if the heap has no untouched pages to speak of */
	int64_t age_ns;                 /* of the recording; not 0 */
	uint64_t most_ages_bytes; /* life tables that would take more of the file are left out */
	unsigned effort;          /* 1 for a routine survey; its cost is in proportion */
};

void hw_survey_write(const struct hw_survey_job *job);
