/* Ends with status 7 through the function named, which runs no destructor. */
#include "tests/safety/hosts/host.h"

int main(int argc, char **argv)
{
	CHECK(argc == 2);
	leave_landmark();
	fputs("this buffer must never be flushed", stdout);
	if (strcmp(argv[1], "_Exit") == 0)
		_Exit(7);
	_exit(7);
}
