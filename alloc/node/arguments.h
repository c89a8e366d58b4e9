/* alloc/node/arguments.h: the options that Node.js would have had without us. */
#pragma once
#include <stdbool.h>

#define HW_NODE_OPTIONS "NODE_OPTIONS"

struct hw_node_arguments {
	char *options; /* that variable, or what an --env-file makes it; NULL if unset. Free it. */
	bool is_unclear; /* what such a file makes it. The variable would hide the file's value. */
	bool forbids_agent;  /* loading a file that the user did not list is an error */
	bool runs_no_script; /* it only starts a shell */
};

void hw_node_arguments_read(struct hw_node_arguments *arguments, char **argv);
