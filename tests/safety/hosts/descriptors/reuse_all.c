/* Closes every descriptor, and puts its own file on each number. The file must stay empty. */
#include "tests/safety/hosts/host.h"

enum {
	DESCRIPTORS = 256
};

int main(void)
{
	churn(1000);
	closefrom(0);
	for (int descriptor = 0; descriptor < DESCRIPTORS; descriptor++)
		CHECK(open("own.txt", O_RDWR | O_CREAT | O_APPEND, 0600) == descriptor);
	linger();
	leave_landmark();
	for (int descriptor = 0; descriptor < DESCRIPTORS; descriptor++)
		CHECK(lseek(descriptor, 0, SEEK_END) == 0);
}
