#include "stats/own_code.h"

#include <fnmatch.h>

#include "stats/runtimes.h"

/* Where compilers and package managers keep other people's code, as source or as libraries. */
static const char dependencies[] =
	"@(/usr/@(include|bin)/*|*venv/bin/*|?(/usr)?(/local)/lib?(64)/*|/rustc/"
	"*|node:*|?(./)?(../)library/@(std|core|alloc)/*|"
	"?(*/"
	")@(.cargo|node_modules|site-packages|dist-packages|vendor|"
	"third[-_]party|external|?(_)deps|"
	"subprojects|pkg/mod|.conan?(2)|vcpkg_installed|include/c++|lib/python*)/*)";

static bool is_dependency(const char *path)
{
	return path && fnmatch(dependencies, path, FNM_EXTMATCH) == 0;
}

static bool is_own(const struct hw_recording *recording, const struct hw_call *call)
{
	const struct hw_module_identity *module = hw_frame_module(recording, call->frame);
	const char *name = hw_module_name(module);
	/* A packaged program, such as a database server, may itself be installed among libraries.
	 */
	bool is_library = module->named || strstr(name, ".so");

	if (call->wrapper_hint == HW_HINT_WRAPPER || is_dependency(call->file) ||
	    (is_library && is_dependency(module->path)) || (module->named && !call->file))
		return false;
	/* An interpreter runs the program, and is not it. */
	return module->named || (hw_runtime_of(name, NULL, 0) == HW_NO_RUNTIME &&
				 !(call->function && strcmp(call->function, "_start") == 0));
}

const struct hw_call *hw_entry_call_of(const struct hw_attribution *attribution,
				       const struct hw_site *site)
{
	const struct hw_call *own = hw_own_call_of(attribution, site), *entry = NULL;
	struct hw_stack_place place = { 0 };

	for (const struct hw_call *call;
	     own && own != site->call &&
	     (call = hw_stack_next(attribution, site->stack, &place)) != own;)
		entry = call->function || !entry ? call : entry;
	return entry;
}

const struct hw_call *hw_own_call_of(const struct hw_attribution *attribution,
				     const struct hw_site *site)
{
	struct hw_stack_place place = { 0 };
	bool reached = false;

	for (const struct hw_call *call; (call = hw_stack_next(attribution, site->stack, &place));)
		if ((reached |= call == site->call) && is_own(attribution->recording, call))
			return call;
	return NULL;
}
