/* Replaces itself from another directory, after an exec that fails. */
#include "tests/safety/hosts/host.h"

#include <sys/stat.h>

int main(int argc, char **argv)
{
	if (argc > 1) {
		leave_landmark();
		return 0;
	}
	churn(1000);
	CHECK(execl("./missing", "missing", (char *)NULL) == -1 && errno == ENOENT);
	churn(1000);
	CHECK(mkdir("elsewhere", 0700) == 0 && chdir("elsewhere") == 0);
	CHECK(execl(argv[0], argv[0], "again", (char *)NULL) == 0);
}
