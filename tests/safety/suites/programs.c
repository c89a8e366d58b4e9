/* Real programs give the same output and status under heapwhy as without. */
#include "tests/safety/harness.h"

#include <string.h>

SAFETY_SUITE(programs);

#define SCRIPTS "\"$SOURCE\"/tests/safety/programs/"

/* Each script puts its arguments in front of the program that it tests. */
static void expect_same_results(const char *mode, const char *program, const char *script)
{
	if (sh("PATH=$PATH:/usr/sbin command -v %s", program).status != 0)
		cr_skip_test("%s is not installed", program);
	const char *alone = sh_ok("mkdir alone && cd alone && bash -e " SCRIPTS "%s", script);

	cr_assert_str_not_empty(alone);
	cr_expect_str_eq(sh_ok("bash -e " SCRIPTS "%s %s", script, preload(mode, NULL)), alone);
	expect_ended("app.hw", "exit");
	/* Chromium has a malloc of its own. */
	if (strcmp(mode, "exact") == 0 && strcmp(program, "chromium") != 0)
		cr_expect(json_at(sh_json("\"$HEAPWHY\" sites --json app.hw"), "sites.0"),
			  "%s did not allocate through the library", program);
}

TestBothModes(programs, bash_runs_pipelines_and_traps)
{
	expect_same_results(mode, "bash", "bash.sh");
}

TestBothModes(programs, git_commits_and_repacks)
{
	expect_same_results(mode, "git", "git.sh");
}

TestBothModes(programs, gcc_builds_the_same_program)
{
	expect_same_results(mode, "gcc", "gcc.sh");
}

TestBothModes(programs, sort_sorts_on_threads)
{
	expect_same_results(mode, "sort", "sort.sh");
}

TestBothModes(programs, python_runs_worker_processes)
{
	expect_same_results(mode, "/usr/bin/python3", "python.sh");
}

TestBothModes(programs, perl_forks_and_recovers_from_die)
{
	expect_same_results(mode, "perl", "perl.sh");
}

TestBothModes(programs, php_runs_extensions_that_bind_deeply)
{
	expect_same_results(mode, "php", "php.sh");
}

TestBothModes(programs, node_runs_workers_and_children)
{
	expect_same_results(mode, "node", "node.sh");
}

TestBothModes(programs, java_runs_threads_and_collects)
{
	expect_same_results(mode, "javac", "java.sh");
}

TestBothModes(programs, nginx_serves_from_workers_across_a_reload)
{
	expect_same_results(mode, "nginx", "nginx.sh");
}

TestBothModes(programs, chromium_renders_a_page)
{
	expect_same_results(mode, "chromium", "chromium.sh");
}

TestBothModes(programs, redis_saves_in_the_background)
{
	expect_same_results(mode, "redis-server", "redis.sh");
}
