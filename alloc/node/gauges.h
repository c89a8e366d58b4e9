/* alloc/node/gauges.h: one JavaScript heap's part in the recording's gauges. */
#pragma once
#include "alloc/node/engine.h"
#include "stats/format/format.h"

/* Zeroed at first. */
struct hw_script_gauges {
	uint64_t now[HW_GAUGES], published[HW_GAUGES];
	uint64_t nursery_bytes; /* what is allocated from one minor collection to the next */
};

/* Reads the sizes of the heap and its spaces. */
void hw_script_gauges_measure(struct hw_script_gauges *gauges, struct v8_isolate *isolate);
void hw_script_gauges_publish(struct hw_script_gauges *gauges);
/* For a heap that has gone: takes back its sizes, and leaves its counts. */
void hw_script_gauges_withdraw(struct hw_script_gauges *gauges);
