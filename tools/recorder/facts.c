#include "tools/recorder/facts.h"

#include <string.h>
#include <unistd.h>

#include "stats/format/ledger.h"
#include "tools/recorder/kernel.h"

static uint64_t ticks_ago(int64_t ns)
{
	return (uint64_t)((hw_clock_ns(CLOCK_BOOTTIME) - ns) / (HW_SECOND / sysconf(_SC_CLK_TCK)));
}

void hw_facts_gather(uint64_t facts[HW_FACTS], const struct hw_view *view, int pid,
		     const struct hw_process *process, int founder_pid)
{
	int64_t age_ns = hw_now_ns() - hw_bounded((uint64_t)HW_LOAD(view->header->origin_ns));

	/* The others bear on which files are kept, and are not the host's to choose. */
	memset(facts, 0, HW_FACTS * sizeof *facts);
	for (enum hw_fact fact = HW_FACT_PARENT_PID; fact <= HW_FACT_CAN_ASK_SLABS; fact++)
		facts[fact] = HW_LOAD(view->header->facts[fact]);
	facts[HW_FACT_ALLOCATOR] = hw_allocator_of(HW_LOAD(view->header->facts[HW_FACT_ALLOCATOR]));
	facts[HW_FACT_RUNTIME] = HW_LOAD(view->header->facts[HW_FACT_RUNTIME]) % HW_RUNTIMES;
	facts[HW_FACT_PID] = (uint64_t)pid;
	/* Of a process that was gone before we could look, all that is known is that it is recent.
	 */
	facts[HW_FACT_START_TICKS] = process->start_ticks ?: ticks_ago(0);
	facts[HW_FACT_ARRIVAL] = hw_arrival_of(HW_LOAD(view->header->facts[HW_FACT_ARRIVAL]));
	if (facts[HW_FACT_ARRIVAL])
		facts[HW_FACT_PARENT_PID] = (uint64_t)process->parent_pid;
	age_ns = age_ns > 0 && age_ns < HW_SECOND ? age_ns : 0;
	facts[HW_FACT_LATE_TICKS] = hw_less(ticks_ago(age_ns), facts[HW_FACT_START_TICKS]);
	facts[HW_FACT_START_UNIX_SECONDS] =
		(uint64_t)((hw_clock_ns(CLOCK_REALTIME) - age_ns) / HW_SECOND);
	facts[HW_FACT_FOUNDER_PID] = (uint64_t)founder_pid;
	facts[HW_FACT_PID_NAMESPACE] = hw_pid_namespace();
	if (!facts[HW_FACT_HUGE_PAGES] && hw_kernel_always_uses_huge_pages())
		facts[HW_FACT_HUGE_PAGES] = HW_HUGE_BY_SYSTEM;
}

void hw_facts_write_allocator(const struct hw_view *view, struct hw_encoder *encoder)
{
	const struct hw_channel *channel = view->header;
	char version[sizeof channel->allocator_version + 1] = "",
							 name[sizeof channel->allocator_name + 1] =
								 "";

	memcpy(version, channel->allocator_version, sizeof channel->allocator_version);
	memcpy(name, channel->allocator_name, sizeof channel->allocator_name);
	if (*version)
		hw_encode_text(encoder, HW_TEXT_ALLOCATOR_VERSION, version);
	if (*name)
		hw_encode_text(encoder, HW_TEXT_ALLOCATOR_NAME, name);
}
