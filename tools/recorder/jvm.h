/* tools/recorder/jvm.h: the heap of a HotSpot JVM, from the file of counters that jstat reads. */
#pragma once
#include "stats/format/format.h"
#include "tools/recorder/areas.h"

/* Zeroed until there is one. */
struct hw_jvm {
	bool is_found;
	int file;
};

/* Call for each of the process's mappings. */
void hw_jvm_look(struct hw_jvm *jvm, int pid, const struct hw_area *area);
/* Sets the gauges of a managed heap. False, and they stay, if there are no counters. */
bool hw_jvm_read(const struct hw_jvm *jvm, uint64_t gauges[HW_GAUGES]);
void hw_jvm_close(struct hw_jvm *jvm);
