#include "tools/recorder/vigil.h"

#include <sys/param.h>

#include "stats/format/clock.h"

#define LEAST_STEP_BYTES (4 << 20)
#define STEP_DIVISOR 32
#define MOST_MARGIN_BYTES (INT64_C(1) << 40)
#define LEAST_WAIT_NS (2 * HW_MS)
#define THRIFT_FACTOR 12
#define LONGEST_WAIT_NS (200 * HW_MS)
/* A peak is forgotten over about this long. */
#define MEMORY_NS (30 * HW_SECOND)

static int64_t step_bytes(const struct hw_vigil *vigil)
{
	return MAX(vigil->high_bytes / STEP_DIVISOR, LEAST_STEP_BYTES) *
	       (vigil->is_thrifty ? THRIFT_FACTOR : 1);
}

static int64_t least_wait_ns(const struct hw_vigil *vigil)
{
	return LEAST_WAIT_NS * (vigil->is_thrifty ? THRIFT_FACTOR : 1);
}

static void hurry(struct hw_vigil *vigil, int64_t now_ns)
{
	/* Rings that come while we watch say nothing new. */
	if (vigil->next_ns == INT64_MAX || !vigil->is_thrifty) {
		vigil->wait_ns = least_wait_ns(vigil);
		vigil->next_ns = MIN(vigil->next_ns, now_ns + vigil->wait_ns);
	}
}

void hw_vigil_note_ring(struct hw_vigil *vigil, int64_t now_ns)
{
	vigil->margin_bytes = MIN(2 * vigil->margin_bytes + step_bytes(vigil), MOST_MARGIN_BYTES);
	hurry(vigil, now_ns);
}

bool hw_vigil_note_glance(struct hw_vigil *vigil, int64_t now_ns, int64_t rss_bytes)
{
	int64_t step = step_bytes(vigil), gain = rss_bytes - vigil->seen_bytes;

	/* The wait settles where a glance sees about a step's growth. */
	if (gain < step / 2)
		vigil->wait_ns += vigil->wait_ns * (gain > step / 16 ? 1 : 4) / 4;
	else if (gain > step)
		vigil->wait_ns /= 2;
	vigil->wait_ns = MAX(vigil->wait_ns, least_wait_ns(vigil));
	vigil->next_ns = vigil->wait_ns > LONGEST_WAIT_NS ? INT64_MAX : now_ns + vigil->wait_ns;
	vigil->seen_bytes = rss_bytes;
	return rss_bytes >= vigil->high_bytes + step;
}

void hw_vigil_note_snapshot(struct hw_vigil *vigil, int64_t now_ns, int64_t rss_bytes)
{
	double forgotten = MIN((double)(now_ns - vigil->high_ns) / MEMORY_NS, 1);

	/* Pages may be filling with no call to the allocator, and so with no ring. */
	if (vigil->high_ns && vigil->next_ns == INT64_MAX &&
	    rss_bytes >= vigil->high_bytes + 2 * step_bytes(vigil))
		hurry(vigil, now_ns);
	vigil->margin_bytes = rss_bytes >= vigil->high_bytes + step_bytes(vigil)
				      ? 0
				      : vigil->margin_bytes / 8 * 7;
	vigil->high_bytes = MAX(
		rss_bytes,
		vigil->high_bytes - (int64_t)(forgotten * (double)(vigil->high_bytes - rss_bytes)));
	vigil->high_ns = now_ns;
	vigil->seen_bytes = rss_bytes;
}

int64_t hw_vigil_room_bytes(const struct hw_vigil *vigil)
{
	return MAX(vigil->high_bytes - vigil->seen_bytes, vigil->margin_bytes) + step_bytes(vigil);
}
