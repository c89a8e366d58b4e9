/* Prints whether the kernel started it with raised or changed privileges. */
#include "tests/safety/hosts/host.h"

#include <sys/auxv.h>

int main(void)
{
	leave_landmark();
	printf("%lu\n", getauxval(AT_SECURE));
}
