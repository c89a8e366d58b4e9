/* Only with an argument does a second caller show new_buffer to be a wrapper. */
#include "tests/product/hosts/host.h"

APART static char *new_buffer(size_t bytes)
{
	return FILLED(bytes);
}

APART static void load_index(void)
{
	for (int i = 0; i < 4000; i++)
		keep(new_buffer(1000));
}

APART static void load_images(void)
{
	for (int i = 0; i < 100; i++)
		keep(new_buffer(80000));
}

int main(int argc, char **argv)
{
	(void)argv;
	load_index();
	if (argc > 1)
		load_images();
	return 0;
}
