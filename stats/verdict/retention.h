/* stats/verdict/retention.h: whether leaked memory is lost or held, and by what. */
#pragma once
#include "stats/scan/findings.h"
#include "stats/scan/holders.h"

#define HW_RETENTION_SITES 10

/* What became of the growth of a leak, or of one of its sites. */
struct hw_holding {
	bool known, reachable; /* the second goes by the larger part */
	double lost_bytes, held_bytes;
	struct hw_retainers retainers;
};

/* A good part of what a leak has lost, as an earlier scan found it. */
struct hw_former_holding {
	double seconds, bytes; /* no bytes if none did */
	struct hw_retainers retainers;
};

struct hw_retention {
	bool scanned, known; /* a scan was at least tried: in the recording, and in the window */
	double count, pause_seconds, longest_pause_seconds; /* with those of a tear-down */
	struct hw_scan_findings latest; /* in the window; one with figures, if any has */
	struct hw_scan_findings at_exit;
	enum hw_scan_outcome last_outcome;

	struct hw_holding leak, leak_sites[HW_RETENTION_SITES];
	struct hw_scan_findings judge; /* the scan that they rest on */
	struct hw_former_holding former;
	struct hw_holders holders; /* of a leak in JavaScript, in place of its retainers */
};
