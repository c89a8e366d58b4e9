/* tools/recorder/notices.h: copies a journal's marks, texts and scans into the recording. */
#pragma once
#include "tools/recorder/transcript.h"

struct hw_notices {
	struct hw_transcript *transcript;
	int64_t age_ns;   /* of the snapshot that is being taken, or was last */
	bool is_answered; /* the program asked for that snapshot, or can ask for no more */
	uint32_t mark_count;
};

/* The context is an hw_notices. */
hw_notice_taker hw_notices_take;
