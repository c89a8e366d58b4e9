#include "tools/commands/tune/allocator.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/cli.h"
#include "tools/commands/run/environment.h"
#include "tools/commands/tune/job.h"

#define SPEAKER "<jemalloc>: "

/* Any dynamic program would do, and this one is sure to be there. */
static char *const probe[] = { "/proc/self/exe", "--version", NULL };

static void ask_loader(void *path)
{
	static struct hw_settings settings;

	(void)path;
	hw_environment_prepare("", true, &settings);
	setenv("LD_TRACE_LOADED_OBJECTS", "1", true);
}

/* The loader lists "NAME => PATH (ADDRESS)", or "PATH (ADDRESS)", with what is preloaded first. */
static void take_path(void *context, const char *line)
{
	const char *start = strstr(line, " => "), *end = strrchr(line, '(');
	char **path = context;

	start = start ? start + 4 : line + strspn(line, "\t ");
	if (*path || !end || end <= start)
		return;
	*path = hw_format("%.*s", (int)(end - start - 1), start);
	if (!strstr(basename(*path), "libjemalloc")) {
		free(*path);
		*path = NULL;
	}
}

char *hw_allocator_find(void)
{
	struct hw_job job;
	char *path = NULL;

	hw_job_run_briefly(&job,
			   &(struct hw_job_spec){ probe, -1, false, ask_loader, take_path, &path });
	if (!path)
		hw_die("cannot find jemalloc%s%s", job.status ? ": " : "",
		       job.status ? job.last_line : "");
	return path;
}

void hw_allocator_use(const char *jemalloc, const struct hw_conf *conf)
{
	const char *others = getenv("LD_PRELOAD") ?: "";

	/* A program that links libheapwhy would be measured with its thread and its tables. */
	setenv("HEAPWHY_CONF", "mode:off", true);
	unsetenv(HW_RUN_VARIABLE);
	if (conf && *conf->text)
		setenv("MALLOC_CONF", conf->text, true);
	else if (conf)
		unsetenv("MALLOC_CONF");
	if (!jemalloc)
		return;

	char *preload = hw_format("%s%s%s", jemalloc, *others ? ":" : "", others);
	setenv("LD_PRELOAD", preload, true);
	free(preload);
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
	hw_allocator_use(question->jemalloc, &conf);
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
