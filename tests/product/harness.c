#include "tests/product/harness.h"

#include <math.h>

void build_host(const char *source, const char *flags)
{
	sh_ok("%s -O2 -g -fomit-frame-pointer -fno-optimize-sibling-calls -D_GNU_SOURCE "
	      "-I\"$SOURCE\" "
	      "\"$SOURCE\"/tests/product/hosts/%s -o host -pthread %s",
	      strstr(source, ".cc") ? "c++" : "cc", source, flags);
}

void require_tmpfs(int mib)
{
	if (sh("[ $(stat -f -c %%T /dev/shm) = tmpfs ] && "
	       "[ $(df -m --output=avail /dev/shm | tail -1) -gt %d ]",
	       mib)
		    .status != 0)
		cr_skip_test("there is no room in a tmpfs");
}

json_t *verdict_of(const char *options, const char *command)
{
	return sh_json("\"$HEAPWHY\" run --quiet -o app.hw %s -- %s >out.txt && \"$HEAPWHY\" "
		       "verdict --json app.hw",
		       options, command);
}

json_t *site_of(const char *function)
{
	json_t *site = site_named(sh_json("\"$HEAPWHY\" sites --json app.hw"), function);

	cr_assert(site, "no site %s in:\n%s", function,
		  sh_ok("\"$HEAPWHY\" sites --top all app.hw"));
	return site;
}

void expect_text(json_t *root, const char *path, const char *expected)
{
	cr_expect_str_eq(text_at(root, path), expected, "%s is \"%s\", not \"%s\"", path,
			 text_at(root, path), expected);
}

void expect_near(json_t *root, const char *path, double expected, double tolerance)
{
	cr_expect_leq(fabs(number_at(root, path) - expected), tolerance, "%s is %.10g, not %.10g",
		      path, number_at(root, path), expected);
}

void expect_mention(json_t *root, const char *path, const char *words)
{
	char *text = json_dumps(json_at(root, path), JSON_ENCODE_ANY);

	cr_expect(text && strstr(text, words), "no \"%s\" in %s", words, text ?: path);
	free(text);
}

void expect_ledger_adds_up(json_t *verdict)
{
	const char *name;
	json_t *term;
	double sum = 0;

	json_object_foreach(json_at(verdict, "ledger"), name, term) sum += json_number_value(term);
	cr_expect_eq(json_object_size(json_at(verdict, "ledger")), 15);
	expect_near(verdict, "rss_bytes", sum, 0);
	expect_near(verdict, "ledger.unexplained", 0, fmax(0.02 * sum, 2 * MIB));
}

void expect_advice_to_work(json_t *verdict, const char *start, const char *variables,
			   const char *command)
{
	char *advice = json_dumps(json_at(verdict, "advice"), 0), *setting = strstr(advice, start);

	cr_assert(setting, "no %s in %s", start, advice);

	size_t length = strcspn(setting, " \"");
	length -= strchr(",.", setting[length - 1]) != NULL;
	struct outcome run = sh("%s %.*s \"$HEAPWHY\" run -q -o advised.hw -- %s", variables,
				(int)length, setting, command);
	cr_expect(run.status == 0 && !*run.err, "%s", run.err);

	json_t *processes = json_at(sh_json("\"$HEAPWHY\" verdict --json advised.hw"), "processes");
	for (size_t i = 0; i < json_array_size(processes); i++)
		cr_expect_lt(number_at(json_array_get(processes, i), "rss_bytes"),
			     number_at(verdict, "processes.0.rss_bytes") -
				     0.6 * number_at(verdict, "findings.0.bytes"));
	free(advice);
}
