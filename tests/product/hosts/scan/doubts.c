/* doubts CASE: prints what heapwhy_scan returns where a scan is hard or impossible. */
#include "tests/product/hosts/scan/scanned.h"

#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>

static int pipe_ends[2];

SITE void lose_one(void)
{
	NODE(1000, NULL);
}

static void *write_much(void *unused)
{
	static char bytes[MIB];

	CHECK(write(pipe_ends[1], bytes, sizeof bytes) == sizeof bytes);
	return unused;
}

static int scan_beside_writer(void)
{
	/* On the stack, its stale words could hold the lost blocks. */
	static char bytes[4096];

	CHECK(pipe(pipe_ends) == 0);
	pthread_t writer = start_thread(write_much, NULL);
	ssize_t count = read(pipe_ends[0], bytes, 1);
	usleep(100000);
	int result = heapwhy_scan();
	while (count < (ssize_t)MIB)
		count += read(pipe_ends[0], bytes, sizeof bytes);
	pthread_join(writer, NULL);
	return result;
}

SITE struct node *list_new(void)
{
	struct node *head = NULL;

	for (int i = 0; i < 3000; i++)
		head = NODE(100, head);
	return head;
}

static void *volatile handed;

/* Nothing but r12 leads to the list. */
static void *receive_for_ever(void *socket)
{
	char byte;

	__asm__ volatile("xor %%r12d, %%r12d; xchg %%r12, %0\n"
			 "1: mov %4, %%eax; syscall; jmp 1b"
			 : "+m"(handed)
			 : "D"(socket), "S"(&byte), "d"(1L), "i"(SYS_read)
			 : "rax", "rcx", "r11", "r12", "memory");
	return NULL;
}

/* On a thread that ends, so that no stack keeps a stale pointer. */
static void *hand_over_list(void *unused)
{
	handed = list_new();
	for (int i = 0; i < 2000; i++)
		lose_one();
	return unused;
}

static void start_receiver(long timeout_ms)
{
	pthread_t maker = start_thread(hand_over_list, NULL);

	while (!handed)
		usleep(1000);
	start_thread(receive_for_ever, (void *)(long)silent_socket(timeout_ms));
	pthread_join(maker, NULL);
	while (handed)
		usleep(1000);
	usleep(50000);
}

static void block_every_signal(int how)
{
	syscall(SYS_rt_sigprocmask, how, &(uint64_t){ UINT64_MAX }, NULL, sizeof(uint64_t));
}

static void *spin_deaf(void *started)
{
	block_every_signal(SIG_BLOCK);
	for (;;)
		*(volatile bool *)started = true;
	return NULL;
}

static void *scan(void *unused)
{
	heapwhy_scan();
	return unused;
}

/* The scan's signal is still pending when the new program starts. */
static void exec_while_asked(char *program)
{
	uint64_t pending = 0;

	start_thread(scan, NULL);
	block_every_signal(SIG_BLOCK);
	while (!pending)
		syscall(SYS_rt_sigpending, &pending, sizeof pending);
	execl(program, program, "unblock", (char *)NULL);
}

static int scan_in_child(void)
{
	int status;

	CHECK(heapwhy_scan() == 0);
	if (fork() == 0)
		exit(-heapwhy_scan());
	wait(&status);
	return -WEXITSTATUS(status);
}

int main(int argc, char **argv)
{
	static volatile bool started;
	int result = 0;

	CHECK(argc == 2);
	lose_one();
	lose_one();
	if (strcmp(argv[1], "paused") == 0) {
		heapwhy_pause();
		usleep(1000);
		heapwhy_resume();
	}
	if (strcmp(argv[1], "deaf") == 0)
		for (start_thread(spin_deaf, (void *)&started); !started;)
			usleep(1000);
	if (strcmp(argv[1], "receiver") == 0)
		start_receiver(60000);
	if (strcmp(argv[1], "exec") == 0)
		exec_while_asked(argv[0]);
	if (strcmp(argv[1], "unblock") == 0)
		block_every_signal(SIG_UNBLOCK);
	while (strcmp(argv[1], "endless") == 0 && result == 0)
		result = heapwhy_scan();
	result = strcmp(argv[1], "writer") == 0  ? scan_beside_writer()
		 : strcmp(argv[1], "child") == 0 ? scan_in_child()
						 : heapwhy_scan();
	printf("%s\n", result ? strerrorname_np(-result) : "complete");
	fflush(stdout);
	if (strcmp(argv[1], "writer") == 0)
		raise(SIGKILL);
	return 0;
}
