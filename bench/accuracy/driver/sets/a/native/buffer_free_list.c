/* Buffers go back to a free list, never to malloc. Bursts grow it until admission control binds. */
#include <math.h>

#include "set.h"

#define BUFFER_BYTES (12 * KIB)

static struct buffer {
	struct buffer *next;
} * spare, *busy;
static size_t busy_count;

static OWN_FRAME void begin_transfer(void)
{
	struct buffer *buffer = spare;

	if (buffer)
		spare = buffer->next;
	else
		buffer = touched(malloc(BUFFER_BYTES), BUFFER_BYTES);
	buffer->next = busy;
	busy = buffer;
	busy_count++;
}

static void end_transfer(void)
{
	struct buffer *buffer = busy;

	busy = buffer->next;
	buffer->next = spare;
	spare = buffer;
	busy_count--;
}

void play_buffer_free_list(void)
{
	double limit = draw_real(2800, 4500), bursts = draw_real(12, 18);
	double limit_met_at = draw_real(0.3, 0.42);

	shop_open(draw_real(10, 16), 12);
	while (shop_tick()) {
		double demand =
			(double)run_wave((size_t)limit, bursts) * run_progress() / limit_met_at;
		size_t admitted = (size_t)fmin(limit, demand);

		while (busy_count < admitted)
			begin_transfer();
		while (busy_count > admitted)
			end_transfer();
	}
}
