/* A compactor shrinks documents with realloc. The few that are locked stay, and pin their slabs. */
#include "set.h"

#define MAX_DOCUMENTS 200000
#define DRAFT_BYTES 440
#define PACKED_BYTES 32

static void *documents[MAX_DOCUMENTS];

static OWN_FRAME void store_draft(size_t id)
{
	documents[id] = touched(malloc(DRAFT_BYTES), DRAFT_BYTES);
}

static OWN_FRAME void pack_document(size_t id)
{
	void *packed = realloc(documents[id], PACKED_BYTES);

	documents[id] = touched(packed, PACKED_BYTES);
}

void play_compacted_documents(void)
{
	size_t count = draw_count(130000, MAX_DOCUMENTS), visited = 0;
	double begins_at = draw_real(0.15, 0.3), ends_at = draw_real(0.5, 0.7);

	gateway_open(draw_real(11, 17), 5);
	for (size_t id = 0; id < count; id++)
		store_draft(id);
	while (gateway_tick())
		for (; visited < run_ramp(count, begins_at, ends_at); visited++)
			if (draw_count(1, 14) > 1)
				pack_document(visited);
}
