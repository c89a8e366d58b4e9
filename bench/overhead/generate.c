/* generate OUT.hw SITES SNAPSHOTS: a large recording, for timing the reader. One site leaks. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "stats/format/poisson.h"
#include "tests/support/forge.h"

#define CHANGES_PER_SNAPSHOT 20

int main(int argc, char **argv)
{
	static struct forge forge;
	size_t sites = argc == 4 ? strtoul(argv[2], NULL, 10) : 0;
	int file = sites ? open(argv[1], O_WRONLY | O_CREAT | O_TRUNC, 0600) : -1;
	struct forge_site *room = file >= 0 ? calloc(sites, sizeof *room) : NULL;
	uint64_t random = 1;

	if (!room) {
		fputs("usage: generate OUT.hw SITES SNAPSHOTS\n", stderr);
		return 2;
	}
	forge_begin(&forge, room, hw_sink_descriptor, &file);
	for (size_t site = 0; site < sites; site++)
		forge_hold(&forge, forge_add_site(&forge, hw_class_bytes(4 + (unsigned)site % 32)),
			   0x1p20, 0);
	for (size_t snapshot = 0; snapshot < strtoul(argv[3], NULL, 10); snapshot++) {
		forge_hold(&forge, 0, 8192 * (double)snapshot, 0);
		for (int change = 1; change < CHANGES_PER_SNAPSHOT; change++)
			forge_hold(&forge, 1 + (size_t)(hw_uniform(&random) * (double)(sites - 1)),
				   0x1p20 * (0.5 + hw_uniform(&random)), 100000);
		forge_snapshot(&forge, 0.8 * (double)snapshot);
	}
	int error = forge_end(&forge);
	free(room);
	return error != 0;
}
