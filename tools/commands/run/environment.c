#include "tools/commands/run/environment.h"

#include <glob.h>
#include <libgen.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/cli.h"

#define DROP_IN_LIBRARY "libheapwhy.so.0"
#define NATIVE_LIBRARY "libheapwhy-native.so.0"

/* Relative to the command first, so that a build tree, or a prefix that was moved, uses its own. */
static char *find_library_directory(const char *library)
{
	char *command = realpath("/proc/self/exe", NULL);
	const char *home = command ? dirname(command) : ".";
	char *candidates[] = { hw_format("%s/.libs", home), hw_format("%s/../lib", home),
			       hw_format("%s", LIBDIR) };
	char *found = NULL;

	for (size_t i = 0; i < sizeof candidates / sizeof *candidates; i++) {
		char *path = hw_format("%s/%s", candidates[i], library);

		if (!found && access(path, R_OK) == 0)
			found = realpath(candidates[i], NULL);
		free(path);
		free(candidates[i]);
	}
	free(command);
	if (!found)
		hw_die("cannot find %s beside this command or in " LIBDIR, library);
	return found;
}

char *hw_environment_native_library(void)
{
	char *path = find_library_directory(NATIVE_LIBRARY);

	hw_extend(&path, "/" NATIVE_LIBRARY);
	return path;
}

/* Frees the value. */
static void set(const char *name, char *value)
{
	hw_check_memory(setenv(name, value, true));
	free(value);
}

static void prepend(const char *name, char *value)
{
	const char *old = getenv(name);

	set(name, old && *old ? hw_format("%s:%s", value, old) : hw_format("%s", value));
	free(value);
}

/*
 * A program on musl would not start with our library. Its loader passes over a path that it cannot
 * open, and only glibc's expands ${LIB}.
 */
static char *hidden_from_musl(char *directory)
{
	glob_t loaders;
	bool has_musl = glob("/lib/ld-musl-*", 0, NULL, &loaders) == 0;
	char *hidden = hw_format("%s%s", has_musl ? "/${LIB}/../../.." : "", directory);

	globfree(&loaders);
	free(directory);
	return hidden;
}

static void preload(const char *library)
{
	char *directory = hidden_from_musl(find_library_directory(library));

	/* The loader splits LD_PRELOAD at spaces, but not LD_LIBRARY_PATH. */
	if (strchr(directory, ' ')) {
		prepend("LD_PRELOAD", hw_format("%s", library));
		prepend("LD_LIBRARY_PATH", directory);
		return;
	}
	prepend("LD_PRELOAD", hw_format("%s/%s", directory, library));
	free(directory);
}

void hw_environment_complain(void *unused, const struct hw_conf_entry *entry)
{
	(void)unused;
	if (entry->problem)
		hw_warn(HW_ENTRY_COMPLAINT(entry));
}

/* The output travels apart, with its owner. What is no good has been reported here, once. */
static void pass_on(void *context, const struct hw_conf_entry *entry)
{
	char **kept = context;

	hw_environment_complain(NULL, entry);
	if (!entry->problem && entry->key != HW_KEY_OUTPUT)
		hw_extend(kept, "%s%.*s", **kept ? "," : "", entry->length, entry->text);
}

void hw_environment_prepare(const char *configuration, bool on_jemalloc,
			    struct hw_settings *settings)
{
	char *all = hw_format("%s,%s", getenv("HEAPWHY_CONF") ?: "", configuration),
	     *kept = hw_format("%s", "");

	hw_settings_visit(settings, all, pass_on, &kept);
	set("HEAPWHY_CONF", kept);
	preload(on_jemalloc ? DROP_IN_LIBRARY : NATIVE_LIBRARY);
	free(all);
}

void hw_environment_turn_off(struct hw_settings *settings)
{
	set("HEAPWHY_CONF", hw_format("%s,mode:off", getenv("HEAPWHY_CONF") ?: ""));
	settings->mode = HW_MODE_OFF;
}

void hw_environment_claim(const char *output_pattern)
{
	/* systemd names the process that these are for, so that its children leave them alone. */
	static const char *const addressed[] = { "LISTEN_PID", "WATCHDOG_PID", "SYSTEMD_EXEC_PID" };

	for (size_t i = 0; i < sizeof addressed / sizeof *addressed; i++)
		if (strtol(getenv(addressed[i]) ?: "", NULL, 10) == getppid())
			set(addressed[i], hw_format("%d", getpid()));
	set(HW_RUN_VARIABLE, hw_format("%d:%s", getpid(), output_pattern));
}
