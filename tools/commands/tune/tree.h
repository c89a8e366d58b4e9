/* tools/commands/tune/tree.h: the descendants of a process, seen from outside through /proc. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct hw_tree_entry {
	pid_t pid;
	bool inside;
	bool is_new; /* it is inside, and the refresh before had not found it */
};

/* The root must be a subreaper, so that a descendant stays one. Begin with all else zeroed. */
struct hw_tree {
	pid_t root;
	struct hw_tree_entry *entries; /* every process, by pid, so that each is looked at once */
	size_t count;
};

/* The other calls are about the descendants that this one last found. */
void hw_tree_refresh(struct hw_tree *tree);
void hw_tree_free(struct hw_tree *tree);

/* Their RSS together, with the pages that they share counted once. 0 if they are gone. */
double hw_tree_rss_bytes(const struct hw_tree *tree);
unsigned long hw_tree_cpu_ticks(const struct hw_tree *tree);
/* Whether one listens on a TCP, UDP or Unix socket. */
bool hw_tree_listens(const struct hw_tree *tree);
void hw_tree_signal(const struct hw_tree *tree, int number);
