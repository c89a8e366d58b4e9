/*
 * ends HOW [MILLISECONDS]: lives that long, and then exits with "fail", aborts with "crash", runs
 * itself again with "exec", or takes 200 MiB in one call and is killed. That is "burst"; with
 * "burst-exit" it leaves by the raw call, since a container's first process cannot kill itself.
 */
#include "tests/safety/hosts/host.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>

static NOINLINE void read_upload(void)
{
	escape(memset(escape(malloc(200 << 20)), 1, 200 << 20));
}

int main(int argc, char **argv)
{
	const char *how = argc > 1 ? argv[1] : "";

	if (strcmp(how, "exec") == 0)
		leave_landmark();
	usleep(argc > 2 ? 1000 * (useconds_t)strtoul(argv[2], NULL, 10) : 0);
	CHECK(setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 }) == 0);
	if (strcmp(how, "crash") == 0)
		abort();
	if (strcmp(how, "exec") == 0)
		CHECK(execl(argv[0], argv[0], (char *)NULL) == 0);
	if (strncmp(how, "burst", 5) == 0) {
		read_upload();
		if (strcmp(how, "burst-exit") == 0)
			syscall(SYS_exit_group, 0);
		raise(SIGKILL);
	}
	return strcmp(how, "fail") == 0;
}
