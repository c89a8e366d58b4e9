/* A media relay's morning: ever more calls arrive, and each lasts no longer than before. */
#include "set.h"

static struct call {
	struct call *next;
	double ends_at;
} * calls;

static OWN_FRAME void accept_call(double ends_at)
{
	size_t jitter_buffer = draw_count(10, 14) * KIB;
	struct call *call = touched(malloc(jitter_buffer), jitter_buffer);

	*call = (struct call){ calls, ends_at };
	calls = call;
}

static void hang_up_finished(double now)
{
	for (struct call **link = &calls; *link;) {
		struct call *call = *link;

		if (call->ends_at > now) {
			link = &call->next;
			continue;
		}
		*link = call->next;
		free(call);
	}
}

void play_rising_calls(void)
{
	double peak = draw_real(3000, 4500), duration = draw_real(0.04, 0.06);
	struct traffic traffic = { 0 };

	shop_open(draw_real(12, 18), 12);
	while (shop_tick()) {
		double now = run_progress();

		for (size_t due = traffic_due(&traffic, peak / duration * now); due; due--)
			accept_call(now + duration * draw_real(0.4, 1.6));
		hang_up_finished(now);
	}
}
