/* tools/family.h: judges a recording together with those of its process's descendants. */
#pragma once
#include <jansson.h>

#include "stats/verdict/family.h"
#include "tools/query.h"
#include "tools/relatives.h"
#include "tools/words/words.h"

struct hw_analysis;

/* A process as its family's document shows it. */
struct hw_portrait {
	const char *path;
	char *program;
	uint64_t pid;
	bool forked;
	json_t *findings;
};

/* A member's number is 0 for the root, and from 1 for its relatives in order of birth. */
struct hw_family {
	struct hw_relatives_found relatives;
	/* Worst first. The root is one, and may be the only one. */
	struct hw_family_member *members;
	struct hw_portrait *portraits; /* by number */
	size_t count, left_out;        /* the second are too many to read */
	size_t heir;                   /* the number of a daemon that far outlives the root, or 0 */
	size_t site_count;             /* in focus, in them all */
	double least_leak_bytes; /* of one relative, if they grow only when taken together; or 0 */
	unsigned gates;          /* as hw_verdict_gates has them, for them all */
	bool being_written;      /* any of them */
	/* The heir's, or else the root's. It has the window, and answers for the container. */
	struct hw_analysis *head;
	struct hw_analysis *lead; /* the worst member's */
};

/* Finds the relatives of an analysis that has its file. */
void hw_family_find(struct hw_analysis *root);
/* Reaches their verdicts, once it has its profile. False, with its `problem`, on a bad window. */
bool hw_family_judge(struct hw_analysis *root);
/* Turns the head's --from and --to into a relative's own times, which are kept in `bounds`. */
void hw_family_move_window(struct hw_query *query, const struct hw_analysis *head,
			   const struct hw_recording *relative, struct hw_words bounds[2]);
/* A member as its family judged it. NULL if it cannot be read. */
struct hw_analysis *hw_family_open_member(const struct hw_analysis *root, size_t number);
void hw_family_close_member(const struct hw_analysis *root, struct hw_analysis *member);
void hw_family_free(struct hw_analysis *root);
