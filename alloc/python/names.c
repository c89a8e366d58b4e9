#include "alloc/python/names.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "alloc/stack/named.h"

#define PACKAGES "-packages/"

static char root[PATH_MAX];

void hw_python_names_init(void)
{
	if (!getcwd(root, sizeof root))
		*root = '\0';
}

static const char *package_of(const char *file, char package[NAME_MAX])
{
	const char *name = strstr(file, "/site" PACKAGES) ?: strstr(file, "/dist" PACKAGES);

	if (!name)
		return NULL;
	name = strchr(name + 1, '/') + 1;
	snprintf(package, NAME_MAX, "%.*s", (int)strcspn(name, "/."), name);
	return package;
}

/* Frozen modules and generated code, as of a dataclass, have a name in angle brackets. */
static bool is_pythons_own(const char *file)
{
	return *file == '<' || strstr(file, "/lib/python3") || strstr(file, "/lib64/python3");
}

/* Before 3.12 it is a function, which its line calls. */
static bool is_comprehension(const char *function)
{
	const char *last = strrchr(function, '<');

	return last && strstr(last, "comp>");
}

uint32_t hw_python_frame(const char *function, const char *file, uint32_t line)
{
	char package[NAME_MAX];
	const char *module = package_of(file, package);
	bool is_own = !module && is_pythons_own(file);
	size_t length = strlen(root);

	if (!module)
		module = is_own ? "python"
			 : length > 1 && strncmp(file, root, length) == 0 && file[length] == '/'
				 ? file + length + 1
				 : file;
	return hw_named_frame(module, &(struct hw_frame_name){
					      .function = function,
					      .file = file,
					      .home = file,
					      .line = line,
					      .wrapper_hint = is_own || is_comprehension(function)
								      ? HW_HINT_WRAPPER
								      : HW_HINT_USER,
				      });
}
