/* Counters live in a huge static array, whose pages become resident as new flows hash to them. */
#include "set.h"

#define COUNTERS (256 * MIB / sizeof(uint64_t))

static volatile uint64_t packets_of_flow[COUNTERS];

void play_static_counters(void)
{
	double flows = draw_real(11e3, 18e3);
	struct traffic traffic = { 0 };

	gateway_open(draw_real(8, 14), 16);
	while (gateway_tick())
		for (size_t due = traffic_due(&traffic, flows); due; due--)
			packets_of_flow[draw_count(0, COUNTERS - 1)]++;
}
