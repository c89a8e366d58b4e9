/* Leaks inside zlib, by never ending its streams. */
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

__attribute__((noinline)) static void begin_reply(void)
{
	z_stream stream = { 0 };

	if (deflateInit(&stream, Z_DEFAULT_COMPRESSION) != Z_OK)
		exit(1);
}

int main(void)
{
	for (int i = 0; i < 200; i++, usleep(15000))
		begin_reply();
	return 0;
}
