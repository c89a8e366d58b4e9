/* tools/recorder/jvm.h: the heap of a HotSpot JVM, from the counters that jstat reads. */
#pragma once
#include "stats/format/format.h"
#include "tools/recorder/areas.h"

/* Zeroed until there is one. */
struct hw_jvm {
	bool is_found;
	int file;                  /* that has the counters: their own, or the process's memory */
	uintptr_t offset, pointer; /* where they are in it, and where the JVM keeps that address */
	int64_t eden_bytes, eden_room_bytes; /* at the last reading */
};

/* Call for each of the process's mappings. `memory` is its /proc/PID/mem, or -1. */
void hw_jvm_look(struct hw_jvm *jvm, int pid, int memory, const struct hw_area *area);
/* Sets the gauges of a managed heap. False, and they stay, if there are no counters. */
bool hw_jvm_read(struct hw_jvm *jvm, uint64_t gauges[HW_GAUGES]);
void hw_jvm_close(struct hw_jvm *jvm);
