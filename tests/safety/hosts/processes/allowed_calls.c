/*
 * allowed_calls now|exec|fork NUMBER...: works under a filter that kills for any other system call.
 * With "exec" the filter is there from the start. With "fork" it has a child too.
 */
#include "tests/safety/hosts/host.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>

enum {
	MOST_CALLS = 200
};

static void allow_only(char **numbers)
{
	struct sock_filter rules[2 * MOST_CALLS + 2] = { BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0) },
						  *rule = rules + 1;

	for (; *numbers && rule < rules + 2 * (size_t)MOST_CALLS; numbers++) {
		*rule++ = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K,
						       (unsigned)strtoul(*numbers, NULL, 10), 0, 1);
		*rule++ = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
	}
	*rule++ = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS);
	CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
	skip_unless(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
			  &(struct sock_fprog){ (unsigned short)(rule - rules), rules }) == 0);
}

static void *work(void *unused)
{
	for (int i = 0; i < 100000; i++)
		CHECK(escape(malloc(700)));
	CHECK(munmap(mmap(NULL, 1 << 20, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1 << 20) ==
	      0);
	linger();
	return unused;
}

int main(int argc, char **argv)
{
	const char *how = argc > 1 ? argv[1] : "fork";

	if (argc > 2)
		allow_only(argv + 2);
	if (strcmp(how, "exec") == 0) {
		char *setting = getenv("LATER");

		CHECK(setting && putenv(setting) == 0);
		CHECK(execl(argv[0], argv[0], (char *)NULL) == 0);
	}
	work(NULL);
	if (strcmp(how, "fork") == 0) {
		pid_t child = fork();

		if (child == 0)
			_exit(work(NULL) != NULL);
		note_child(AT_FDCWD, child);
		await_success(child);
	}
	leave_landmark();
}
