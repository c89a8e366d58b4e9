/* When a client hangs up mid-response, deflateEnd() is skipped and zlib's state is lost. */
#include <zlib.h>

#include "set.h"

static OWN_FRAME void compress_response(bool client_leaves)
{
	unsigned char body[2048], packet[4096];
	z_stream stream = { 0 };

	for (size_t i = 0; i < sizeof body; i++)
		body[i] = (unsigned char)('a' + i * i % 23);
	if (deflateInit(&stream, Z_BEST_SPEED) != Z_OK)
		scenario_fail("deflateInit");
	stream.next_in = body;
	stream.avail_in = sizeof body;
	stream.next_out = packet;
	stream.avail_out = sizeof packet;
	deflate(&stream, Z_SYNC_FLUSH);
	if (client_leaves)
		return;
	deflate(&stream, Z_FINISH);
	deflateEnd(&stream);
}

static void serve(void *responses)
{
	struct traffic traffic = { 0 };

	while (run_tick())
		for (size_t due = traffic_due(&traffic, *(double *)responses); due; due--)
			compress_response(draw_count(1, 20) == 1);
}

void play_aborted_compression(void)
{
	double responses = draw_real(1000, 1800);

	shop_open(draw_real(8, 14), 14);
	workers_start(3, serve, &responses);
	while (shop_tick())
		;
	workers_join();
}
