/* tools/recorder/facts.h: what a recording says of its process at the start. */
#pragma once
#include "stats/format/encoder.h"
#include "stats/format/process.h"
#include "tools/recorder/view.h"

void hw_facts_gather(uint64_t facts[HW_FACTS], const struct hw_view *view, int pid,
		     const struct hw_process *process, int founder_pid);
void hw_facts_write_allocator(const struct hw_view *view, struct hw_encoder *encoder);
