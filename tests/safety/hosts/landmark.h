/* tests/safety/hosts/landmark.h: the numbers on which hosts and tests agree. */
#pragma once

enum {
	/* A landmark is a block too large for sampling to miss. Untouched, it costs no memory. */
	LANDMARK_BYTES = 256 << 20,
	/* The status of a host whose hazard this machine does not allow. */
	HOST_SKIPPED = 77,
};
