#include "alloc/node/gauges.h"

#include <string.h>
#include <unistd.h>

#include "alloc/channel/channel.h"

static enum hw_gauge gauge_of_space(const char *name)
{
	if (strncmp(name, "new_", 4) == 0)
		return HW_GAUGE_MANAGED_NEW_SPACE;
	if (strncmp(name, "code_", 5) == 0)
		return HW_GAUGE_MANAGED_CODE_SPACE;
	return strstr(name, "large_") ? HW_GAUGE_MANAGED_LARGE_SPACE : HW_GAUGE_MANAGED_OLD_SPACE;
}

void hw_script_gauges_measure(struct hw_script_gauges *gauges, struct v8_isolate *isolate)
{
	struct v8_heap_statistics heap = { .total = 0 };
	struct v8_space_statistics space = { .name = NULL };
	uint64_t *now = gauges->now;

	v8_heap_statistics(isolate, &heap);
	now[HW_GAUGE_MANAGED_HEAP_COUNT] = 1;
	now[HW_GAUGE_MANAGED_RESIDENT] = heap.physical;
	now[HW_GAUGE_MANAGED_USED] = heap.used;
	/* Node.js raises the limit of a worker that has reached it, to have room to end it. */
	if (now[HW_GAUGE_MANAGED_LIMIT] && heap.limit > now[HW_GAUGE_MANAGED_LIMIT] &&
	    gettid() != getpid())
		now[HW_GAUGE_MANAGED_EXHAUSTED_COUNT] = 1;
	now[HW_GAUGE_MANAGED_LIMIT] = heap.limit;
	now[HW_GAUGE_MANAGED_EXTERNAL] = heap.external;
	for (enum hw_gauge gauge = HW_GAUGE_MANAGED_NEW_SPACE;
	     gauge <= HW_GAUGE_MANAGED_LARGE_SPACE; gauge++)
		now[gauge] = 0;
	for (size_t index = 0; v8_space_statistics(isolate, &space, index); index++) {
		now[gauge_of_space(space.name)] += space.used;
		if (strcmp(space.name, "new_space") == 0)
			gauges->nursery_bytes = space.used + space.available;
	}
}

static void raise_to(enum hw_gauge gauge, uint64_t value)
{
	for (uint64_t old = HW_LOAD(hw_channel->gauges[gauge]); old < value;)
		if (HW_CAS(hw_channel->gauges[gauge], &old, value))
			break;
}

void hw_script_gauges_publish(struct hw_script_gauges *gauges)
{
	for (enum hw_gauge gauge = HW_GAUGE_MANAGED_HEAP_COUNT; gauge < HW_GAUGES; gauge++) {
		uint64_t now = gauges->now[gauge];

		if (gauge == HW_GAUGE_MANAGED_LONGEST_PAUSE_US ||
		    gauge == HW_GAUGE_MANAGED_LONGEST_DELAY_US)
			raise_to(gauge, now);
		else if (now != gauges->published[gauge])
			HW_ADD(hw_channel->gauges[gauge], now - gauges->published[gauge]);
		gauges->published[gauge] = now;
	}
}

void hw_script_gauges_withdraw(struct hw_script_gauges *gauges)
{
	for (enum hw_gauge gauge = HW_GAUGE_MANAGED_HEAP_COUNT; gauge <= HW_GAUGE_MANAGED_EXTERNAL;
	     gauge++)
		gauges->now[gauge] = 0;
	gauges->now[HW_GAUGE_MANAGED_RETAINED] = gauges->now[HW_GAUGE_MANAGED_KEPT] = 0;
	hw_script_gauges_publish(gauges);
}
