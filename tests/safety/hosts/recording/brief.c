/* Leaves a landmark, and ends at once. */
#include "tests/safety/hosts/host.h"

int main(void)
{
	leave_landmark();
}
