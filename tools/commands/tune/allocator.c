#include "tools/commands/tune/allocator.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/cli.h"
#include "tools/commands/run/environment.h"
#include "tools/commands/tune/job.h"
#include "tools/views/tune.h"

#define SPEAKER "<jemalloc>: "

/* Any dynamic program would do, and this one is sure to be there. */
static char *const probe[] = { "/proc/self/exe", "--version", NULL };

struct search {
	enum hw_trial_allocator allocator;
	char *path;
};

static void ask_loader(void *context)
{
	static const char *const names[HW_TRIAL_ALLOCATORS] = {
		[HW_ON_TCMALLOC] = "libtcmalloc_minimal.so.4:libtcmalloc.so.4",
		[HW_ON_MIMALLOC] = "libmimalloc.so.3:libmimalloc.so.2",
	};
	static struct hw_settings settings;
	const struct search *search = context;

	if (names[search->allocator])
		setenv("LD_PRELOAD", names[search->allocator], true);
	else
		hw_environment_prepare("", search->allocator == HW_ON_JEMALLOC, &settings);
	setenv("LD_TRACE_LOADED_OBJECTS", "1", true);
}

/* The loader lists "NAME => PATH (ADDRESS)", or "PATH (ADDRESS)", with what is preloaded first. */
static void take_path(void *context, const char *line)
{
	struct search *search = context;
	const char *start = strstr(line, " => "), *end = strstr(line, " (0x");

	start = start ? start + 4 : line + strspn(line, "\t ");
	if (search->path || !end || end <= start)
		return;
	search->path = hw_format("%.*s", (int)(end - start), start);
	if (!strstr(basename(search->path),
		    search->allocator == HW_ON_OWN ? "libheapwhy-native"
						   : hw_trial_allocator_names[search->allocator])) {
		free(search->path);
		search->path = NULL;
	}
}

char *hw_allocator_find(enum hw_trial_allocator allocator)
{
	struct search search = { allocator, NULL };
	struct hw_job job;

	hw_job_run_briefly(
		&job, &(struct hw_job_spec){ probe, -1, false, ask_loader, take_path, &search });
	if (!search.path && allocator <= HW_ON_JEMALLOC)
		hw_die("cannot find %s%s%s",
		       allocator == HW_ON_OWN ? "heapwhy's library" : "jemalloc",
		       job.status ? ": " : "", job.status ? job.last_line : "");
	/* Ours may be reached by way of the loader's own directory. */
	char *path = allocator == HW_ON_OWN && strstr(search.path, "/../")
			     ? realpath(search.path, NULL)
			     : NULL;
	if (path)
		free(search.path);
	return path ?: search.path;
}

/* The user's libraries and tunables stay, where ours take precedence over them. */
static void set_variable(const char *name, const char *value)
{
	const char *own = getenv(name) ?: "";
	char *joined = !*own                                 ? NULL
		       : strcmp(name, "LD_PRELOAD") == 0     ? hw_format("%s:%s", value, own)
		       : strcmp(name, "GLIBC_TUNABLES") == 0 ? hw_format("%s:%s", own, value)
							     : NULL;

	setenv(name, joined ?: value, true);
	free(joined);
}

void hw_allocator_use(enum hw_trial_allocator allocator, const struct hw_conf *conf,
		      const char *library)
{
	json_t *variables = hw_json_environment(allocator, conf, library), *value;
	const char *name;

	/* A program that links libheapwhy would be measured with its tables. */
	setenv("HEAPWHY_CONF", "mode:off", true);
	unsetenv(HW_RUN_VARIABLE);
	if (allocator == HW_ON_JEMALLOC)
		unsetenv("MALLOC_CONF");
	json_object_foreach(variables, name, value) set_variable(name, json_string_value(value));
	json_decref(variables);
}

const char *hw_allocator_complaint(const char *line)
{
	const char *words = strstr(line, SPEAKER);

	return words && (strcasestr(words, "conf ") || strstr(words, "support") ||
			 strstr(words, "not available"))
		       ? words + strlen(SPEAKER)
		       : NULL;
}

struct question {
	const char *jemalloc;
	const struct hw_conf *conf;
	char *complaint;
};

static void ask_jemalloc(void *context)
{
	const struct question *question = context;
	struct hw_conf conf = *question->conf;

	/* So that the question leaves no profile or core file behind. */
	if (strstr(conf.text, "prof:"))
		hw_conf_add(&conf, "prof_prefix:/dev/null/");
	if (strstr(conf.text, "abort"))
		hw_conf_add(&conf, "abort:false,abort_conf:false");
	hw_allocator_use(HW_ON_JEMALLOC, &conf, question->jemalloc);
}

static void take_complaint(void *context, const char *line)
{
	const struct question *question = context;
	const char *complaint = hw_allocator_complaint(line);

	if (complaint && !*question->complaint)
		snprintf(question->complaint, HW_PROBLEM_BYTES, "%s", complaint);
}

bool hw_allocator_accepts(const char *jemalloc, const struct hw_conf *conf,
			  char complaint[HW_PROBLEM_BYTES])
{
	struct question question = { jemalloc, conf, complaint };
	struct hw_job job;

	*complaint = '\0';
	hw_job_run_briefly(&job, &(struct hw_job_spec){ probe, -1, true, ask_jemalloc,
							take_complaint, &question });
	return !*complaint;
}

struct hw_conf hw_allocator_current_conf(const char *jemalloc)
{
	char *all = hw_format("%s", getenv("MALLOC_CONF") ?: ""), complaint[HW_PROBLEM_BYTES];
	struct hw_conf conf = { "" }, one;

	if (strlen(all) > HW_CONF_BYTES / 2)
		hw_die("MALLOC_CONF is longer than the %d bytes that tune can build on",
		       HW_CONF_BYTES / 2);
	for (char *rest = all, *entry; (entry = strsep(&rest, ","));) {
		snprintf(one.text, sizeof one.text, "%s", entry);
		if (*entry && hw_allocator_accepts(jemalloc, &one, complaint))
			hw_conf_add(&conf, entry);
		else if (*entry)
			hw_warn("warning: leaving \"%s\" out of your MALLOC_CONF, since jemalloc "
				"says: %s",
				entry, complaint);
	}
	free(all);
	return conf;
}
