/* tools/recorder/pagemap.h: counts the resident pages in a range. */
#pragma once
#include "stats/format/channel.h"

struct hw_pagemap {
	int file;
	bool failed;
	bool shares_pages; /* with a relative by fork */
	size_t reads;
	uintptr_t window_start, window_end; /* the pages that were read last */
};

struct hw_residence {
	uint64_t anonymous_bytes, swapped_bytes;
	uint64_t file_bytes;   /* or shared memory */
	uint64_t unread_bytes; /* of addresses, whose part in the others is an estimate */
};

/* Anonymous pages. */
struct hw_sharing {
	uint64_t private_bytes, shared_bytes;
};

/* For one census, since it keeps what it has read. The canary is the channel's. */
struct hw_pagemap hw_pagemap_begin(int file, uintptr_t canary);
struct hw_residence hw_pagemap_count(struct hw_pagemap *pagemap, uintptr_t start, uintptr_t end);
/* Adds its anonymous pages to a total. */
void hw_pagemap_add(struct hw_pagemap *pagemap, uintptr_t start, uintptr_t end,
		    struct hw_residence *total);
/*
 * Strides ever faster over a stretch that looks alike, and goes back to find where it changed.
 * `kind_bytes` is all that is resident in this range and its like: the more, the less is read.
 */
struct hw_residence hw_pagemap_estimate(struct hw_pagemap *pagemap, uintptr_t start, uintptr_t end,
					uint64_t kind_bytes);
/* Adds a range's part, from spans that stay the same while the process's anonymous RSS does.
 */
void hw_pagemap_add_sharing(struct hw_pagemap *pagemap, uintptr_t start, uintptr_t end,
			    uint64_t rss_bytes, struct hw_sharing *sharing);
