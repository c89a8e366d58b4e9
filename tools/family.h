/* tools/family.h: judges a recording together with those of its process's descendants. */
#pragma once
#include <jansson.h>

#include "stats/verdict/family.h"
#include "tools/relatives.h"

struct hw_analysis;

/* A process as its family's document shows it. */
struct hw_portrait {
	const char *path;
	char *program;
	uint64_t pid;
	bool forked;
	json_t *findings; /* NULL for the root's */
};

struct hw_family {
	struct hw_relatives_found relatives;
	struct hw_family_member
		*members;              /* worst first; the root is one, and may be the only one */
	struct hw_portrait *portraits; /* by the members' numbers */
	size_t count, left_out;        /* the second are too many to read */
	unsigned gates;                /* as hw_verdict_gates has them, for them all */
	struct hw_analysis *lead;      /* the worst member's, which may be the root's own */
};

/* Reaches the verdict of an analysis that has its profile, and sets its family. */
void hw_family_judge(struct hw_analysis *root);
/* Opens one member as its family judged it. Close it either way. */
bool hw_family_open_member(struct hw_analysis *analysis, const struct hw_analysis *root,
			   size_t number);
void hw_family_free(struct hw_analysis *root);
