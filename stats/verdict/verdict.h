/* stats/verdict/verdict.h: why the process's memory is what it is, at the end of a window. */
#pragma once
#include "stats/quotas.h"
#include "stats/verdict/finding.h"
#include "stats/verdict/managed.h"
#include "stats/verdict/retention.h"

/* One of each kind, which no process comes near. */
#define HW_MAX_FINDINGS HW_KINDS

/* What a peak that has passed was made of. */
enum hw_peak_maker {
	HW_PEAK_UNSEEN,
	HW_PEAK_SITE, /* the first of its sites */
	HW_PEAK_MAPPING,
	HW_PEAK_TERM
};

struct hw_peak {
	double rss_bytes, seconds;
	bool notable;   /* well above the RSS at the end */
	unsigned count; /* of the times since the warm-up that live memory came near it, and fell */
	struct hw_site sites[HW_FINDING_SITES];
	size_t site_count;
	enum hw_peak_maker maker;
	double maker_bytes;
	enum hw_term term;
	struct hw_mapping mapping;
};

/* What a container is charged for that is in no process's RSS, and then what is in others'. */
enum hw_charge {
	HW_CHARGE_TMPFS,
	HW_CHARGE_KERNEL,
	HW_CHARGE_SOCKETS,
	HW_CHARGE_PAGE_CACHE,
	HW_CHARGE_OTHER_PROCESSES,
	HW_CHARGES
};

struct hw_container {
	bool known;
	bool alone; /* the family has it to itself */
	double usage_bytes, reclaimable_bytes, reclaimable_kernel_bytes, oom_kills;
	double written_bytes;          /* by the family, within the window */
	double relatives_mapped_bytes; /* shared memory, which they are taken to have mapped early
					*/
	double bytes[HW_CHARGES], growth_bytes[HW_CHARGES];
	bool noted[HW_CHARGES]; /* it grew enough for a finding, but may be another's doing */
	double neighbours_bytes_per_second; /* of processes outside the family, under a limit */
	double foreign_bytes_per_second;    /* at which they, and what is noted, fill that limit */
};

/* At the moment of these gauges. False if the cgroup had not been read by then. */
bool hw_container_charges(const struct hw_container *container, const uint64_t *gauges,
			  double bytes[HW_CHARGES]);
double hw_container_usage(const struct hw_replay *replay, double rss_bytes);

struct hw_limit {
	double bytes; /* 0 if there is none */
	bool from_cgroup;
	bool throttles;    /* at the limit the kernel slows it down, and does not kill it */
	double swap_bytes; /* that it may yet use, which is part of the headroom */
	double headroom_bytes;
	bool from_peaks;         /* the headroom is above peaks that recur */
	bool ends_at_copy;       /* of a growing buffer, for which there will be no room */
	double bytes_per_second; /* at which the headroom shrinks */
	double seconds_left;     /* negative if nothing is growing */
};

/* A size class, where no sample tells whose its blocks are. */
struct hw_size {
	double block_bytes, blocks, live_bytes; /* the first is their mean */
	double growth_bytes; /* 0 unless it stands out from the others' changes */
};

#define HW_SIZES 4

/* A rise to a new height just before the end. */
struct hw_surge {
	double bytes, seconds; /* no bytes if there was none */
	enum hw_term term;     /* that rose most */
};

struct hw_death {
	bool killed; /* by a signal that asks for no orderly end, at the window's end */
	bool by_oom;
	unsigned signal;       /* 0 if it is not known */
	double unseen_seconds; /* the time between snapshots, within which it died */
};

/* Why a verdict is inconclusive, or why a healthy one is not sure. */
enum hw_doubt {
	HW_DOUBT_NONE,
	HW_DOUBT_BYPASSED,
	HW_DOUBT_FOLDED,
	HW_DOUBT_NO_RSS,
	HW_DOUBT_TOO_SHORT,
	HW_DOUBT_FEW_SNAPSHOTS,
	HW_DOUBT_SURGE,
	HW_DOUBT_UNCOLLECTED, /* a collected heap has grown, by garbage or by a leak */
	HW_DOUBT_FULL,        /* it had no room to grow, at a quota or at its heap's limit */
	HW_DOUBT_SUSPENDED,   /* it could not run for most of the window */
	HW_DOUBT_UNEXPLAINED,
	HW_DOUBT_UNSEEN_DEATH,
	HW_DOUBT_DIRTY, /* much of RSS is dirty pages, which it may yet reuse or give back */
	HW_DOUBT_IDLE,
	HW_DOUBT_OWN_ALLOCATOR,
	HW_DOUBT_OPAQUE,
	HW_DOUBT_TRANSPLANTED /* the waste that was measured is not what it has on its own allocator
			       */
};

struct hw_verdict {
	enum hw_cause cause;
	enum hw_shape shape;
	enum hw_confidence confidence;
	enum hw_doubt doubt;
	struct hw_finding findings[HW_MAX_FINDINGS]; /* the greatest threat first */
	size_t finding_count;
	struct hw_site holders[3]; /* of the most live bytes */
	size_t holder_count;
	struct hw_size sizes[HW_SIZES]; /* those that grew most, and then those that hold most */
	size_t size_count;

	const struct hw_snapshot *end;
	double from_seconds, seconds, operations;
	double virtual_bytes, pss_bytes; /* PSS is 0 if it was not read */
	double overhead_percent, recorder_bytes, samples, mean_interval_bytes;
	double least_leak_bytes_per_second; /* a slower leak would have gone unseen */
	double moving_dirty_bytes;          /* dirty pages that follow the live heap */
	double decaying_dirty_bytes;        /* and those that are on their way back to the kernel */
	double moving_gap_bytes;            /* gaps between blocks that each wave fills again */
	struct hw_surge surge;
	struct hw_death death;
	struct hw_peak peak;
	struct hw_container container;
	struct hw_limit limit;
	struct hw_quota quota;     /* the one that it is at, or will reach first */
	double quota_seconds_left; /* negative if it nears none */
	struct hw_outside outside;
	struct hw_retention retention;
	struct hw_managed managed;
};

/* What the rest of a process's family adds, at the end of the window. */
struct hw_relatives {
	size_t count;
	double anonymous_bytes;         /* counted once where they share it */
	double shared_bytes;            /* the most shared memory that one of them has mapped */
	double shared_bytes_per_second; /* at which that one brings its pages into use */
	double written_bytes, bytes_per_second;
	struct hw_workers workers;

	/* At each of the process's points, with those that have since ended. */
	double processes[HW_MAX_POINTS], own_bytes[HW_MAX_POINTS];
	/* Of those that lasted and have no finding. */
	double healthy_live_bytes[HW_MAX_POINTS];
	size_t healthy_count;
};

struct hw_setting {
	double limit_bytes; /* replaces the cgroup's, unless it is 0 */
	bool is_relative;   /* another process answers for the container and for forked pages */
	double least_leak_bytes; /* where a leak must be summed over siblings; else 0 */
	bool is_cut;             /* the recording has no end, and no one is writing it */
	struct hw_relatives relatives;
};

/* Returns 0 or -ENOMEM. The verdict points into the profile. */
int hw_verdict_reach(struct hw_verdict *verdict, const struct hw_profile *profile,
		     const struct hw_setting *setting);
/* The first of that cause, or NULL. */
const struct hw_finding *hw_verdict_finding(const struct hw_verdict *verdict, enum hw_cause cause);
/* Of its finding about copy-on-write, or 0. Copies come in bursts, so it holds for no long time. */
double hw_copying_rate(const struct hw_verdict *verdict);

/* What it would trip: a bit for each cause, and for HW_GATE_KILLED. */
unsigned hw_verdict_gates(const struct hw_verdict *verdict);
