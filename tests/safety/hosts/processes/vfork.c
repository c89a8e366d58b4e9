/* A vfork child shares its parent's memory: its exec or _exit must not end the parent's state. */
#include "tests/safety/hosts/host.h"

static NOINLINE void vfork_and_exec(const char *path, int expected_status)
{
	int status;
	/* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork): the subject */
	pid_t child = vfork();

	if (child == 0) {
		execl(path, path, (char *)NULL);
		_exit(127);
	}
	CHECK(child > 0 && waitpid(child, &status, 0) == child);
	CHECK(WIFEXITED(status) && WEXITSTATUS(status) == expected_status);
}

int main(void)
{
	for (int i = 0; i < 10; i++) {
		vfork_and_exec("/bin/true", 0);
		vfork_and_exec("./missing", 127);
		churn(1000);
	}
	leave_landmark();
}
