/* A list of peers, and short messages that wait a moment in an outbox. */
#include "set.h"

#define OUTBOX_LENGTH 64

static struct peer {
	struct peer *next;
} * peers;
static void *outbox[OUTBOX_LENGTH];

static OWN_FRAME void load_peer(size_t size)
{
	struct peer *peer = touched(malloc(size), size);

	peer->next = peers;
	peers = peer;
}

static OWN_FRAME void forward_message(size_t slot)
{
	size_t size = 140 + 7 * slot;

	free(outbox[slot]);
	outbox[slot] = touched(malloc(size), size);
}

void relay_open(double peers_mib)
{
	size_t total_bytes = draw_mib(0.8 * peers_mib, 1.2 * peers_mib);

	run_begin(draw_real(7, 12));
	for (size_t bytes = 0, size; bytes < total_bytes; bytes += size) {
		size = draw_count(700, 2500);
		load_peer(size);
	}
	for (size_t slot = 0; slot < OUTBOX_LENGTH; slot++)
		forward_message(slot);
}

bool relay_tick(void)
{
	for (size_t left = draw_count(0, 20); left; left--)
		forward_message(draw_count(0, OUTBOX_LENGTH - 1));
	return run_tick();
}
