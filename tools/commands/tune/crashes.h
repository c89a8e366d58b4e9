/*
 * tools/commands/tune/crashes.h: notices the crash of a descendant, which its parent may hide.
 *
 * Before Linux 6.15 a status is known only until the parent has waited, so some are missed.
 */
#pragma once
#include "tools/commands/tune/tree.h"

struct hw_crashes {
	int deaths; /* readable when one has ended */
	unsigned followed_count;
	int signal; /* of the first crash; the caller may clear it */
};

void hw_crashes_open(struct hw_crashes *crashes);
/* Follows the processes that the tree's last refresh was the first to find. */
void hw_crashes_follow(struct hw_crashes *crashes, const struct hw_tree *tree);
/* Takes the deaths so far, without waiting. */
void hw_crashes_update(struct hw_crashes *crashes);
