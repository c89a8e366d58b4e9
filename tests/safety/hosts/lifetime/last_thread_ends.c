/* Its only thread ends without libc's knowledge: by the raw call, or by a filter with "seccomp". */
#include "tests/safety/hosts/host.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

int main(int argc, char **argv)
{
	struct sock_filter rule = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_THREAD);

	(void)argv;
	leave_landmark();
	if (argc > 1) {
		CHECK(setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 }) == 0);
		CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
		CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
			    &(struct sock_fprog){ 1, &rule }) == 0);
	}
	syscall(SYS_exit, 0);
}
