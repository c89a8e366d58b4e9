/* A shipper queues events through one long outage of its collector, and then catches up. */
#include "set.h"

static struct event {
	struct event *newer;
} * oldest, *newest;

static OWN_FRAME void queue_event(void)
{
	size_t size = draw_count(300, 1700);
	struct event *event = touched(malloc(size), size);

	event->newer = NULL;
	*(oldest ? &newest->newer : &oldest) = event;
	newest = event;
}

static void ship(size_t count)
{
	for (; count && oldest; count--) {
		struct event *event = oldest;

		oldest = event->newer;
		free(event);
	}
}

void play_outage_spool(void)
{
	double events = draw_real(100e3, 150e3);
	double down_at = draw_real(0.15, 0.22), up_at = draw_real(0.6, 0.66);
	struct traffic arrivals = { 0 }, capacity = { 0 };

	gateway_open(draw_real(125, 170), 12);
	while (gateway_tick()) {
		size_t room = traffic_due_evenly(&capacity, 3.5 * events);

		for (size_t due = traffic_due(&arrivals, events); due; due--)
			queue_event();
		if (run_progress() < down_at || run_progress() > up_at)
			ship(room);
	}
}
