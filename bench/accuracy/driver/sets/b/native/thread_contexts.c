/* Each job gets a new thread. A library's thread-local context has no destructor. */
#include "set.h"

static _Thread_local char *codec_context;

static OWN_FRAME void transcode(void)
{
	size_t frame_bytes = draw_count(20, 200) * KIB;

	if (!codec_context)
		codec_context = touched(malloc(13 * KIB), 13 * KIB);
	free(touched(malloc(frame_bytes), frame_bytes));
}

static void run_job(void *unused)
{
	(void)unused;
	for (size_t frames = draw_count(1, 4); frames; frames--)
		transcode();
}

void play_thread_contexts(void)
{
	double jobs = draw_real(1800, 2800);
	struct traffic traffic = { 0 };

	gateway_open(draw_real(9, 15), 15);
	while (gateway_tick()) {
		for (size_t due = traffic_due(&traffic, jobs); due; due--) {
			workers_start(1, run_job, NULL);
			workers_join();
		}
	}
}
