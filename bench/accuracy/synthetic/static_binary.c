/* A leak in a program that is linked statically, where no library can be preloaded. */
#include "../support/support.h"

DEFINE_SITE(record_audit_entry)

static void leak_unseen(void)
{
	struct pool lost = pool_losing(record_audit_entry, sizes_ragged(96, 8 * KIB));
	size_t total_bytes = draw_mib(20, 60);

	while (run_tick())
		pool_grow_to(&lost, run_ramp(total_bytes, 0, 1));
}

static const struct scenario scenarios[] = {
	{ "leak-static", leak_unseen, .verdict = { "leak", NULL } },
	{ 0 },
};

const struct scenario *const catalogue[] = { scenarios, NULL };
