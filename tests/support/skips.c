/* With HEAPWHY_TEST_NO_SKIPS set, a run in which a test was skipped fails, and names the test. */
#include <criterion/criterion.h>
#include <criterion/hooks.h>
#include <criterion/stats.h>
#include <stdio.h>
#include <stdlib.h>

ReportHook(POST_ALL)(struct criterion_global_stats *all)
{
	if (!*(getenv("HEAPWHY_TEST_NO_SKIPS") ?: ""))
		return;
	for (const struct criterion_suite_stats *suite = all->suites; suite; suite = suite->next) {
		for (const struct criterion_test_stats *one = suite->tests; one; one = one->next) {
			/* Those that a filter leaves out are disabled. */
			if (one->test_status != CR_STATUS_SKIPPED || one->test->data->disabled)
				continue;
			fprintf(stderr, "HEAPWHY_TEST_NO_SKIPS: %s/%s was skipped: %s\n",
				one->test->category, one->test->name, one->message ?: "");
			all->tests_failed++;
		}
	}
}
