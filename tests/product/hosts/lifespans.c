/*
 * lifespans [fork]: blocks of 16 sizes, each size with its own lifetime, and 8 MiB of output.
 *
 * For each batch it prints [size, bytes, freed, least, most]. If the batch was freed, these bound
 * its age then. If not, they are its least age at the end and its earliest time of birth.
 */
#include <fcntl.h>
#include <sys/wait.h>

#include "tests/product/hosts/clock.h"
#include "tests/product/hosts/host.h"

enum {
	ROUNDS = 40,
	SIZES = 16,
	BLOCKS = 8,
	HEIRLOOM_BYTES = 300000
};

static struct batch {
	void *blocks[BLOCKS];
	double born[2], freed[2]; /* just before and just after */
} batches[ROUNDS][SIZES];

static size_t size_of(int kind)
{
	return (size_t)(kind % 2 ? 890 : 630) << kind / 2;
}

static void run_round(int round, int kind)
{
	struct batch *batch = &batches[round][kind];
	int lifetime = kind % 4 * 6;

	batch->born[0] = seconds();
	for (int i = 0; i < BLOCKS; i++)
		batch->blocks[i] = keep(malloc(size_of(kind)));
	batch->born[1] = seconds();
	if (lifetime == 0 || round < lifetime)
		return;

	batch = &batches[round - lifetime][kind];
	batch->freed[0] = seconds();
	for (int i = 0; i < BLOCKS; i++)
		free(batch->blocks[i]);
	batch->freed[1] = seconds();
}

/* Of four blocks, the parent frees two and the child one. Only the child returns. */
static void inherit(void)
{
	static void *heirlooms[4];
	int status;

	for (int i = 0; i < 4; i++)
		heirlooms[i] = keep(malloc(HEIRLOOM_BYTES));
	usleep(1500000);
	free(heirlooms[0]);
	free(heirlooms[1]);
	if (fork() != 0)
		exit(wait(&status) < 0 || status != 0);
	seconds();
	usleep(500000);
	free(heirlooms[2]);
}

static void print_batches(void)
{
	static char buffer[BUFSIZ];
	double end = seconds();

	setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
	for (int i = 0; i < ROUNDS * SIZES; i++) {
		const struct batch *batch = &batches[i / SIZES][i % SIZES];
		int freed = batch->freed[1] > 0;

		printf("%c[%zu, %zu, %d, %f, %f]\n", i ? ',' : '[', size_of(i % SIZES),
		       BLOCKS * size_of(i % SIZES), freed,
		       (freed ? batch->freed[0] : end) - batch->born[1],
		       freed ? batch->freed[1] - batch->born[0] : batch->born[0]);
	}
	puts("]");
}

int main(int argc, char **argv)
{
	static char output[8 * MIB];

	if (argc > 1 && strcmp(argv[1], "fork") == 0)
		inherit();
	if (write(open("/dev/null", O_WRONLY), output, sizeof output) != sizeof output)
		return 1;
	for (int round = 0; round < ROUNDS; round++) {
		for (int kind = 0; kind < SIZES; kind++)
			run_round(round, kind);
		usleep(50000);
	}
	usleep(200000);
	print_batches();
	return 0;
}
