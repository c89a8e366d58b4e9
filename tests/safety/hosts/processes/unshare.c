/* Enters a new user namespace, which the kernel allows only to a single thread. */
#include "tests/safety/hosts/host.h"

#include <sched.h>

int main(void)
{
	linger();
	skip_unless(unshare(CLONE_NEWUSER) == 0);
	leave_landmark();
}
