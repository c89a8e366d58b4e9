/* stats/format/scripts.h: what the agent and the readers both know of JavaScript's frames. */
#pragma once
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define HW_BUILT_IN "(built-in)" /* a module */
#define HW_ANONYMOUS "(anonymous)"
#define HW_TOP_LEVEL "(top level)"

/* These are no calls. The calls before the first were inferred: V8 had inlined them. */
#define HW_REMARK_INLINED "(inlined)"
/* Innermost. A block that small Buffers are cut from, and the object that stands for a Buffer. */
#define HW_REMARK_POOL "(Buffer pool)"
#define HW_REMARK_BUFFER "(Buffer object)"

/* V8 inlines only what is called again and again, and a script's top level runs once. */
static inline bool hw_may_be_inlined(const char *function)
{
	return strcmp(function, HW_TOP_LEVEL) != 0;
}

/* The innermost npm package that a file is in, with its scope; or NULL. */
static inline const char *hw_package_of(const char *path, char package[NAME_MAX])
{
	static const char folder[] = "node_modules/";
	const char *name = NULL;

	for (const char *at = path; (at = strstr(at, folder)); at++)
		name = at == path || at[-1] == '/' ? at + strlen(folder) : name;
	if (!name)
		return NULL;

	size_t length = strcspn(name, "/");
	if (*name == '@' && name[length])
		length += 1 + strcspn(name + length + 1, "/");
	snprintf(package, NAME_MAX, "%.*s", (int)length, name);
	return package;
}
