/*
 * tools/recorder/vigil.h: watches for growth between snapshots, which may be a process's last.
 *
 * The host rings as it takes more than its recent peak allows for, before it touches the pages. RSS
 * is then glanced at in quick succession, and each step above that peak gets a snapshot. So little
 * is lost even if the recorder is killed with the host. Times are arguments.
 */
#pragma once
#include <stdbool.h>
#include <stdint.h>

struct hw_vigil {
	bool is_thrifty;             /* the caller's to set: steps and waits are then much longer */
	int64_t high_bytes, high_ns; /* the recent peak of RSS that is on record, and as of when */
	int64_t margin_bytes;        /* widens while rings come to nothing */
	int64_t seen_bytes, wait_ns;
	int64_t next_ns; /* of the next glance; INT64_MAX if none is planned */
};

void hw_vigil_note_ring(struct hw_vigil *vigil, int64_t now_ns);
/* Plans the next. Tells whether this RSS calls for a snapshot. */
bool hw_vigil_note_glance(struct hw_vigil *vigil, int64_t now_ns, int64_t rss_bytes);
void hw_vigil_note_snapshot(struct hw_vigil *vigil, int64_t now_ns, int64_t rss_bytes);
/* How much more the host may take before it rings. */
int64_t hw_vigil_room_bytes(const struct hw_vigil *vigil);
