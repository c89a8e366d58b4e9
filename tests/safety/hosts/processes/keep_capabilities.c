/* Changes user, takes its capabilities back, then changes group, as setpriv does. Capabilities
 * belong to one thread, but glibc repeats setresgid in all, and aborts if the results differ. */
#include "tests/safety/hosts/host.h"

#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

int main(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct capabilities[_LINUX_CAPABILITY_U32S_3];

	skip_unless(geteuid() == 0);
	churn(1000);
	CHECK(syscall(SYS_capget, &header, capabilities) == 0);
	CHECK(prctl(PR_SET_KEEPCAPS, 1, 0, 0, 0) == 0);
	skip_unless(setresuid(NOBODY, NOBODY, NOBODY) == 0);
	CHECK(syscall(SYS_capset, &header, capabilities) == 0);
	CHECK(setresgid(NOBODY, NOBODY, NOBODY) == 0);
	CHECK(getuid() == NOBODY && getgid() == NOBODY);
	leave_landmark();
}
