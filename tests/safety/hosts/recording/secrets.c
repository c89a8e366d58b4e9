/* Copies its argument and $SECRET all over its heap and stack. */
#include "tests/safety/hosts/host.h"

static NOINLINE void spread(const char *secret)
{
	char on_stack[256];

	CHECK(secret);
	for (int i = 0; i < 5000; i++) {
		snprintf(on_stack, sizeof on_stack, "%s", secret);
		char *copy = escape(strdup(on_stack));

		CHECK(copy);
		if (i % 2)
			free(copy);
	}
}

int main(int argc, char **argv)
{
	char heap_only[] = "SWORDFISH-IN-THE-HEAP";

	CHECK(argc == 2);
	spread(argv[1]);
	spread(getenv("SECRET"));
	spread(heap_only);
	linger();
	leave_landmark();
}
