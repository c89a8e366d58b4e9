#include "alloc/recorder/notices.h"

#include <sys/param.h>

#include "alloc/base/state.h"
#include "alloc/sampling/sampler.h"

#define STRIPE_BITS 4
#define WAITING_MARKS 64
#define MARK_BYTES 112

uint64_t hw_noticed_gauges[HW_GAUGES];

/* Threads that count at once rarely share a cache line. */
static struct {
	_Alignas(64) uint64_t count;
} operations[1 << STRIPE_BITS];

static struct mark {
	bool ready, awaited;
	int64_t age_ns;
	char name[MARK_BYTES];
} marks[WAITING_MARKS];
static uint64_t marks_made, marks_taken, mark_bytes;

static const char *isolated;
static bool isolated_is_written;

void hw_notices_count_operations(uint64_t count)
{
	HW_ADD(operations[(uintptr_t)&hw_thread * UINT64_C(0x9e3779b97f4a7c15) >>
			  (64 - STRIPE_BITS)]
		       .count,
	       count);
}

bool hw_notices_mark(const char *name, bool awaited)
{
	size_t length = strnlen(name, MARK_BYTES - 1);
	uint64_t number = HW_LOAD(marks_made);

	/* Marks cannot be thinned out of the file, so they get only a part of it. */
	do {
		if (number >= HW_MAX_MARKS || number - HW_LOAD(marks_taken) >= WAITING_MARKS ||
		    HW_LOAD(mark_bytes) > hw_settings.max_bytes / 16)
			return false;
	} while (!HW_CAS(marks_made, &number, number + 1));
	HW_ADD(mark_bytes, length + 2 * HW_RECORD_HEADER_BYTES);

	struct mark *mark = &marks[number % WAITING_MARKS];
	mark->awaited = awaited;
	mark->age_ns = hw_now_ns() - hw_sampler_origin_ns;
	*(char *)mempcpy(mark->name, name, length) = '\0';
	HW_STORE(mark->ready, true);
	return true;
}

void hw_notices_name_isolated(const char *function)
{
	HW_STORE(isolated, function);
}

void hw_notices_after_fork(void)
{
	isolated_is_written = false;
	for (; marks_taken < marks_made; marks_taken++)
		marks[marks_taken % WAITING_MARKS].ready = false;
	marks_made = marks_taken = mark_bytes = 0;
	memset(operations, 0, sizeof operations);
	memset(hw_noticed_gauges, 0, sizeof hw_noticed_gauges);
}

static void write_marks(struct hw_encoder *encoder, int64_t age_ns)
{
	for (;;) {
		struct mark *mark = &marks[marks_taken % WAITING_MARKS];

		if (!HW_LOAD(mark->ready) || mark->age_ns > age_ns)
			return;

		uint64_t age_us = (uint64_t)(mark->awaited ? age_ns : mark->age_ns) / 1000;
		hw_encode_fields(encoder, HW_RECORD_MARK, &age_us, 1, &(const char *){ mark->name },
				 1);
		HW_STORE(mark->ready, false);
		HW_ADD(marks_taken, 1);
	}
}

void hw_notices_take(struct hw_encoder *encoder, int64_t age_ns, uint64_t gauges[HW_GAUGES])
{
	if (HW_LOAD(isolated) && !HW_SWAP(isolated_is_written, true))
		hw_encode_text(encoder, HW_TEXT_ISOLATED, isolated);
	write_marks(encoder, age_ns);
	for (enum hw_gauge gauge = HW_GAUGE_OPERATION_COUNT;
	     gauge <= HW_GAUGE_MANAGED_PROMPTED_COUNT; gauge++)
		gauges[gauge] = HW_LOAD(hw_noticed_gauges[gauge]);
	for (size_t stripe = 0; stripe < 1 << STRIPE_BITS; stripe++)
		gauges[HW_GAUGE_OPERATION_COUNT] += HW_LOAD(operations[stripe].count);
	gauges[HW_GAUGE_PAUSED_US] = (uint64_t)hw_sampler_paused_ns() / 1000;
}
