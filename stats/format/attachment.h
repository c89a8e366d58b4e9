/*
 * stats/format/attachment.h: what `heapwhy attach` asks of the library, on a thread of the host.
 *
 * The library is a copy of libheapwhy-native.so whose header has no entry point. Such a copy does
 * nothing until it is asked, and is never unloaded.
 */
#pragma once
#include <pthread.h>
#include <stdint.h>

#define HW_ATTACH_FUNCTION "heapwhy_private_attach"
/* What the loader's list calls a copy; and one that can record no more. */
#define HW_ATTACHED_NAME "heapwhy-attached"
#define HW_SPENT_NAME "heapwhy-spent"

/* In place of a descriptor. */
#define HW_ATTACH_FAILED (-1)
#define HW_ATTACH_SPENT (-2) /* load another copy */

struct hw_attachment {
	char version[32]; /* the command's; with the next, it stays where it is */
	uint64_t channel_bytes;
	uint64_t detaches;
	pthread_mutex_t *loaders_lock; /* which the caller holds */
	char setting[1024];            /* HEAPWHY_CONF=... */
	char problem[400];             /* the answer, if it fails */
};
