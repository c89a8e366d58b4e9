/* stats/verdict/family.h: a process and its descendants, judged together and ranked. */
#pragma once
#include "stats/verdict/relatives.h"

/* Findings, summed by class. */
struct hw_class_sums {
	unsigned causes; /* a bit for each that was found */
	double bytes[HW_CAUSES], bytes_per_second[HW_CAUSES];
};

/* What is kept of one process's verdict. */
struct hw_family_member {
	size_t number; /* the caller's; 0 for the root */
	enum hw_cause cause;
	enum hw_doubt doubt;
	unsigned gates;
	bool passing;    /* it lived for a small part of the family's time, and was not killed */
	bool is_worker;  /* it runs its root's or its parent's program */
	bool lasted;     /* to the end of the family's window */
	bool is_present; /* at one moment before the shut-down, so never beside its replacement */
	bool ended_by_oom, is_partial, is_sure;
	bool is_unrecorded;    /* it went on as a program that has no recording */
	bool has_common_pages; /* its first finding is in pages that others may map too */
	bool may_be_job; /* by hw_family_rank: it is passing, and its sharers were not replaced */
	bool excused;    /* by hw_family_rank: it is passing, and its finding does not count */
	uint64_t pid, parent_pid;
	double process_count; /* above 1 if it stands for folded children */
	struct hw_class_sums sums;
	double birth_seconds, end_seconds; /* on the head's clock */
	double rss_bytes, bytes_per_second, copied_bytes_per_second, threat_bytes;
	double own_bytes, file_bytes,
		peak_bytes; /* the first is anonymous, and shared with no parent */
	double bytes;       /* of its first finding */
	uint64_t signature; /* the same for first findings of one kind at one site */

	/* Set by hw_family_rank. */
	size_t sharers; /* that have the same first finding, itself among them */
	double shared_bytes, rank;
};

/* A family at its end, with what its members share counted once. */
struct hw_family_size {
	size_t count, present_count;
	double seconds, bytes, bytes_per_second;
	double passed_bytes; /* the most that one member once held beyond that */
};

struct hw_class_sums hw_class_sums_of(const struct hw_verdict *verdict);
struct hw_family_member hw_family_member_of(const struct hw_profile *profile,
					    const struct hw_verdict *verdict);
void hw_family_mark_present(struct hw_family_member *members, size_t count,
			    const struct hw_profile *head);
/* Sorts the worst first. A passing process whose finding does not count becomes healthy. */
void hw_family_rank(struct hw_family_member *members, size_t count);
/* Once they are ranked. One that has ended adds its classes, but no bytes: it holds none. */
struct hw_class_sums hw_family_sums(const struct hw_family_member *members, size_t count);
struct hw_family_size hw_family_size_of(const struct hw_family_member *members, size_t count,
					double seconds);
/* How fast the others that have a member's first finding grow, as a share of its own rate. */
double hw_family_others_share(const struct hw_family_member *members, size_t count, size_t number);
/* Whether any process ran on unrecorded. */
bool hw_family_has_gaps(const struct hw_family_member *members, size_t count);
