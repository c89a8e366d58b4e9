/* As a user with no other process, it prints how many children RLIMIT_NPROC allows it. */
#include "tests/safety/hosts/host.h"

#include <sys/resource.h>

int main(void)
{
	uid_t user = 2000000 + (uid_t)getpid();
	int line[2], children = 0;
	pid_t child;

	skip_unless(geteuid() == 0 && setuid(user) == 0);
	CHECK(setrlimit(RLIMIT_NPROC, &(struct rlimit){ 12, 12 }) == 0 && pipe(line) == 0);
	for (; (child = fork()) > 0; usleep(30000))
		children++;
	close(line[1]);
	if (child == 0)
		_exit((int)read(line[0], &(char){ 0 }, 1));
	while (wait(NULL) > 0)
		;
	printf("%d\n", children);
	leave_landmark();
}
