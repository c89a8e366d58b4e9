/* A pending dlerror message survives allocations, and none appears from nowhere. */
#include "tests/safety/hosts/host.h"

#include <dlfcn.h>

int main(void)
{
	CHECK(!dlerror());
	CHECK(!dlopen("./missing.so", RTLD_NOW));
	churn(5000);
	leave_landmark();
	const char *message = dlerror();

	CHECK(message && strstr(message, "missing.so"));
}
