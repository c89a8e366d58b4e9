/* Prints the descriptors that it finds open. */
#include "tests/safety/hosts/host.h"

int main(void)
{
	linger();
	leave_landmark();
	for (int descriptor = 0; descriptor < 4096; descriptor++)
		if (fcntl(descriptor, F_GETFD) != -1)
			printf("%d\n", descriptor);
}
