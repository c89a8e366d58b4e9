#include "tests/product/instances.h"

#include <fcntl.h>
#include <unistd.h>

#include "tests/support/forge.h"

#define SNAPSHOTS 120

void forge_instance(const char *path, double seconds, double leaked_mib_per_hour,
		    const char *const *tags)
{
	static struct forge forge;
	static struct forge_site sites[2];
	static int file;

	file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
	forge_begin(&forge, sites, hw_sink_descriptor, &file);
	for (; *tags; tags++)
		hw_encode_text(&forge.encoder, HW_TEXT_TAG, *tags);
	forge_hold(&forge, forge_add_site(&forge, 1024), 20 * MIB, 0);

	size_t leaking = forge_add_site(&forge, 64);
	for (int i = 0; i <= SNAPSHOTS; i++) {
		double age = seconds * i / SNAPSHOTS;

		forge_hold(&forge, leaking, leaked_mib_per_hour * MIB * age / 3600, 10);
		forge_snapshot(&forge, age);
	}
	cr_assert_eq(forge_end(&forge), 0);
	close(file);
}

void expect_one_line_refusal(const char *arguments, const char *words)
{
	struct outcome outcome = sh("\"$HEAPWHY\" %s", arguments);

	cr_expect(outcome.status == 2 && !*outcome.out && count_lines(outcome.err) == 1 &&
			  strstr(outcome.err, words),
		  "`%s` gave %d and: %s", arguments, outcome.status, outcome.err);
}
