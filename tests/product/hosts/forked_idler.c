/* A forked worker frees a large heap and then sleeps. */
#include <sys/wait.h>

#include "tests/product/hosts/host.h"

static void *blocks[2000];

int main(void)
{
	if (fork() > 0)
		return wait(NULL) < 0;
	for (size_t i = 0; i < 2000; i++)
		blocks[i] = FILLED(40000);
	for (size_t i = 0; i < 2000; i++)
		free(blocks[i]);
	sleep(4);
	return 0;
}
