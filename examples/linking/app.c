/* A service that forgets the reply to each tenth request. It runs for about two seconds. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Linking alone records a program. The header is only for the call below. */
#include <heapwhy.h>

static char *volatile reply;

static void handle_request(int number)
{
	reply = calloc(1, 4000);
	if (reply)
		memset(reply, 'x', 3999);
	if (number % 10 != 0)
		free(reply);
}

int main(void)
{
	for (int number = 0; number < 40000; number++) {
		handle_request(number);
		heapwhy_count_operations(1);
		if (number % 200 == 0)
			usleep(10000);
	}
	return 0;
}
