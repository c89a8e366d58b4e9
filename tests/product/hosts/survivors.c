/* Sessions amid temporaries of their size; with an argument, made before any of those. */
#include "tests/product/hosts/host.h"

#define TEMPORARIES 200000
#define SIZE 200

static void *temporaries[TEMPORARIES];

APART static void session_new(void)
{
	FILLED(SIZE);
}

int main(int argc, char **argv)
{
	(void)argv;
	for (int i = 0; argc > 1 && i < TEMPORARIES / 40; i++)
		session_new();
	for (int i = 0; i < TEMPORARIES; i++) {
		temporaries[i] = FILLED(SIZE);
		if (argc == 1 && i % 40 == 0)
			session_new();
	}
	for (int i = 0; i < TEMPORARIES; i++)
		free(temporaries[i]);
	sleep(2);
	return 0;
}
