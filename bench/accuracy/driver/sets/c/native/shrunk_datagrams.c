/*
 * Datagrams are read into full-sized buffers, a batch at a time, and shrunk to fit with realloc.
 * glibc shrinks in place, and each hole that it leaves is too small for the next buffer.
 */
#include "set.h"

#define BATCH 16
#define MAX_DATAGRAMS 40000

static void *snapshot[MAX_DATAGRAMS];

static OWN_FRAME void receive_batch(size_t first, size_t buffer_bytes)
{
	for (size_t id = first; id < first + BATCH; id++)
		snapshot[id] = touched(malloc(buffer_bytes), buffer_bytes);
	for (size_t id = first; id < first + BATCH; id++) {
		size_t length = draw_count(60, 300);

		snapshot[id] = touched(realloc(snapshot[id], length), length);
	}
}

void play_shrunk_datagrams(void)
{
	size_t buffer_bytes = draw_count(6, 8) * 512, received = 0;
	size_t count = draw_count(26000, MAX_DATAGRAMS - BATCH);
	double complete_at = draw_real(0.4, 0.6);

	relay_open(7);
	while (relay_tick())
		for (size_t due = run_ramp(count, 0, complete_at); received < due;
		     received += BATCH)
			receive_batch(received, buffer_bytes);
}
