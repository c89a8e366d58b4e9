/* Small descriptors ask for page alignment that they do not need, so each takes a whole page. */
#include "set.h"

#define MAX_DESCRIPTORS 16000
#define DESCRIPTOR_BYTES 136

static void *descriptors[MAX_DESCRIPTORS];

static OWN_FRAME void create_descriptor(size_t id)
{
	free(descriptors[id]);
	if (posix_memalign(&descriptors[id], 4 * KIB, DESCRIPTOR_BYTES))
		scenario_fail("posix_memalign");
	touched(descriptors[id], DESCRIPTOR_BYTES);
}

void play_aligned_descriptors(void)
{
	size_t count = draw_count(10000, MAX_DESCRIPTORS), created = 0;
	double ready_at = draw_real(0.25, 0.4);

	gateway_open(draw_real(8, 14), 6);
	while (gateway_tick()) {
		for (; created < run_ramp(count, 0, ready_at); created++)
			create_descriptor(created);
		if (created)
			create_descriptor(draw_count(0, created - 1));
	}
}
