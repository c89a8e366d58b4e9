/* Programs for `heapwhy tune`, one for each first argument. */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

#include "host.h"

#define BLOCK_BYTES 2048
#define BLOCKS (40 * MIB / BLOCK_BYTES)

static void *blocks[BLOCKS];
static const struct sockaddr_un address = { AF_UNIX, "socket" };

static void fill(void)
{
	for (size_t i = 0; i < BLOCKS; i++)
		blocks[i] = FILLED(BLOCK_BYTES);
}

/* The last block keeps glibc from trimming its heap. */
static void drain(void)
{
	for (size_t i = 0; i + 1 < BLOCKS; i++)
		free(blocks[i]);
}

/* Two harmless settings stand for those that a program cannot bear. */
static void spike(void)
{
	const char *conf = getenv("MALLOC_CONF") ?: "";

	fill();
	drain();
	usleep(250000);
	if (strstr(conf, "zero:true"))
		raise(SIGSEGV);
	while (strstr(conf, "dss:disabled"))
		pause();
}

static void *work_in_turn(void *turn)
{
	for (size_t i = 0; i < BLOCKS / 4; i++)
		blocks[i] = FILLED(BLOCK_BYTES);
	for (size_t i = 0; i + 1 < BLOCKS / 4; i++)
		free(blocks[i]);
	sem_post(turn);
	pause();
	return NULL;
}

/* Each thread leaves its arena full of free space. Prints the resident pages. */
static void threads(void)
{
	pthread_t thread;
	sem_t turn;
	char pages[64] = "";

	sem_init(&turn, 0, 0);
	for (int i = 0; i < 6 && pthread_create(&thread, NULL, work_in_turn, &turn) == 0; i++)
		sem_wait(&turn);
	usleep(300000);
	puts(strchr(keep(fgets(pages, sizeof pages, keep(fopen("/proc/self/statm", "r")))), ' '));
}

static void leak(void)
{
	for (size_t i = 0; i < BLOCKS; i++) {
		FILLED(BLOCK_BYTES);
		free(FILLED(i % 500 + 1));
		if (i % (BLOCKS / 100) == 0)
			usleep(5000);
	}
}

/* 40 MiB that three processes share, and 10 MiB of each child's own. */
static void family(void)
{
	fill();
	for (int child = 0; child < 2; child++)
		if (fork() == 0) {
			FILLED(10 * MIB);
			/* Long beside the time that a busy machine takes to end the family. */
			sleep(2);
			_exit(0);
		}
	while (wait(NULL) > 0)
		;
}

/* A daemon that is slow to listen, and spikes for each client. */
static void serve(long delay_ms)
{
	int listener = socket(AF_UNIX, SOCK_STREAM, 0);

	if (fork() != 0)
		return;
	setsid();
	unlink(address.sun_path);
	usleep((useconds_t)delay_ms * 1000);
	if (bind(listener, (const struct sockaddr *)&address, sizeof address) ||
	    listen(listener, 1))
		abort();
	for (int client; (client = accept(listener, NULL, NULL)) >= 0; close(client)) {
		fill();
		drain();
	}
}

static int ask(void)
{
	int server = socket(AF_UNIX, SOCK_STREAM, 0);
	char byte;

	if (connect(server, (const struct sockaddr *)&address, sizeof address) != 0) {
		perror("connect");
		return 1;
	}
	if (read(server, &byte, 1) != 0)
		return 1;
	usleep(200000);
	printf("so far: 7 requests/s\rin all: 12,500.5 requests/s\np99 750us\n");
	return 0;
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	if (strcmp(mode, "spike") == 0)
		spike();
	else if (strcmp(mode, "leak") == 0)
		leak();
	else if (strcmp(mode, "threads") == 0)
		threads();
	else if (strcmp(mode, "family") == 0)
		family();
	else if (strcmp(mode, "serve") == 0 && argc > 2)
		serve(strtol(argv[2], NULL, 10));
	else
		return ask();
	return 0;
}
