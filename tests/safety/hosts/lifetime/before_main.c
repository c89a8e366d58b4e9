/* Allocates before any library is initialised, and again in a constructor. */
#include "tests/safety/hosts/host.h"

static char *earliest;

LANDMARK(landmark_in_constructor)

static void before_all_constructors(void)
{
	earliest = calloc(1, 100);
	churn(1000);
}

__attribute__((section(".preinit_array"),
	       used)) static void (*preinit)(void) = before_all_constructors;

__attribute__((constructor)) static void construct(void)
{
	landmark_in_constructor();
}

int main(void)
{
	earliest = realloc(earliest, 100000);
	CHECK(earliest && is_filled(earliest, 0, 100));
	free(earliest);
	leave_landmark();
}
