/*
 * Has Node.js load the agent, by way of NODE_OPTIONS. Doing so from within the process leaves other
 * programs' environments alone, and shows whether this one can load it: a --require that fails is
 * fatal.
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
#include "alloc/node/engine.h"
#include "alloc/node/names.h"

#define VARIABLE "NODE_OPTIONS"

/* Under these, loading a file that the user did not list is an error. */
static bool forbids_agent(const char *options)
{
	static const char *const flags[] = { "--permission",
					     "--experimental-permission",
					     "--experimental-policy",
					     "--build-snapshot",
					     "--experimental-config-file",
					     "--experimental-default-config-file" };

	for (size_t i = 0; i < sizeof flags / sizeof *flags; i++)
		if (strstr(options, flags[i]))
			return true;
	return false;
}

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

/* NULL if the agent can be loaded. */
static const char *obstacle(char **argv, const char *options, const char *agent)
{
	bool forbidden = forbids_agent(options);

	for (; argv && *argv; argv++)
		forbidden |= **argv == '-' && forbids_agent(*argv);
	if (!hw_engine_is_known())
		return "this version of Node.js is not among those supported, 20 to 26";
	if (forbidden)
		return "Node.js is told to load only what it was given";
	return access(agent, R_OK) == 0 ? NULL
					: HW_AGENT " cannot be read beside heapwhy's library";
}

static void set_options(char **argv)
{
	static char agent[PATH_MAX + sizeof HW_AGENT], option[2 * sizeof agent + 16];
	const char *options = getenv(VARIABLE) ?: "";
	char *changed;

	if (!find_agent(agent))
		return;
	quote(option, agent);

	const char *inherited = strstr(options, option), *problem = obstacle(argv, options, agent);
	if (problem && !hw_role.is_child)
		hw_say("JavaScript is not sampled, because %s", problem);
	if (!problem == !!inherited)
		return;
	if ((problem ? asprintf(&changed, "%.*s%s", (int)(inherited - options), options,
				inherited + strlen(option))
		     : asprintf(&changed, "%s%s%s", option, *options ? " " : "", options)) < 0)
		return;
	setenv(VARIABLE, changed, true);
	free(changed);
}

/* It comes after the constructor in alloc/entry/lifecycle.c, as the objects are linked. */
__attribute__((constructor)) static void prepare(int argc, char **argv)
{
	int saved_errno = errno;

	(void)argc;
	if (hw_engine_is_node() && HW_LOAD(hw_tracking)) {
		hw_thread.internal = true;
		set_options(argv);
		hw_thread.internal = false;
	}
	errno = saved_errno;
}
