/* spawn_loop CHILDREN: forks that many children, one after another, which only exec and exit. */
#include "workload.h"

#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	for (size_t left = count_argument(argc, argv, 1); left > 0; left--) {
		int status;

		if (fork() == 0)
			_exit(execl("/bin/true", "true", (char *)NULL));
		if (wait(&status) < 0 || status != 0)
			fail("a child");
	}
	return 0;
}
