/*
 * Has Node.js load the agent, by way of NODE_OPTIONS, which the agent then puts back. Doing so from
 * within the process leaves other programs' environments alone, and shows whether this one can
 * load it: a --require that fails is fatal.
 */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "alloc/base/state.h"
#include "alloc/channel/family.h"
#include "alloc/node/arguments.h"
#include "alloc/node/engine.h"
#include "alloc/node/names.h"

static bool find_agent(char path[PATH_MAX + sizeof HW_AGENT])
{
	Dl_info library;

	if (!dladdr(&hw_tracking, &library) || !realpath(library.dli_fname, path))
		return false;
	memcpy(basename(path), HW_AGENT, sizeof HW_AGENT);
	return true;
}

static void quote(char *option, const char *path)
{
	option = stpcpy(option, "--require \"");
	for (; *path; path++) {
		if (*path == '"' || *path == '\\')
			*option++ = '\\';
		*option++ = *path;
	}
	memcpy(option, "\"", 2);
}

/* A parent that runs no preloaded module, as under --watch, has not put the variable back. */
static void take_off(const char *option)
{
	const char *options = getenv(HW_NODE_OPTIONS);
	size_t length = strlen(option);

	if (!options || strncmp(options, option, length) != 0)
		return;
	if (options[length])
		setenv(HW_NODE_OPTIONS, options + length + 1, true);
	else
		unsetenv(HW_NODE_OPTIONS);
}

/* NULL if the agent can be loaded. */
static const char *obstacle(const struct hw_node_arguments *arguments, const char *agent)
{
	if (!hw_engine_is_known())
		return "this version of Node.js is not among those supported, 20 to 26";
	if (arguments->is_unclear)
		return "an --env-file sets NODE_OPTIONS in a way that heapwhy cannot be sure of";
	if (arguments->forbids_agent)
		return "Node.js is told to load only what it was given";
	return access(agent, R_OK) == 0 ? NULL
					: HW_AGENT " cannot be read beside heapwhy's library";
}

static void set_options(char **argv)
{
	static char agent[PATH_MAX + sizeof HW_AGENT], option[2 * sizeof agent + 16];
	struct hw_node_arguments arguments;
	char *changed;

	if (!find_agent(agent))
		return;
	quote(option, agent);
	take_off(option);
	hw_node_arguments_read(&arguments, argv);

	const char *problem = obstacle(&arguments, agent);
	if (problem && !hw_role.is_child)
		hw_say("JavaScript is not sampled, because %s", problem);
	/* The space tells an empty variable from none. */
	if (!problem && !arguments.runs_no_script &&
	    asprintf(&changed, "%s%s%s", option, arguments.options ? " " : "",
		     arguments.options ?: "") >= 0) {
		setenv(HW_NODE_OPTIONS, changed, true);
		free(changed);
	}
	free(arguments.options);
}

/* It comes after the constructor in alloc/entry/lifecycle.c, as the objects are linked. */
__attribute__((constructor)) static void prepare(int argc, char **argv)
{
	int saved_errno = errno;

	(void)argc;
	if (hw_engine_is_node() && HW_LOAD(hw_tracking) && !hw_is_late_copy()) {
		hw_thread.internal = true;
		set_options(argv);
		hw_thread.internal = false;
	}
	errno = saved_errno;
}
