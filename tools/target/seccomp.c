#include "tools/target/seccomp.h"

#include <errno.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>

#include "arch/arch.h"
#include "tools/cli.h"
#include "tools/target/target.h"

#define CALL(name)                                                                                 \
	{                                                                                          \
#name, SYS_##name                                                                  \
	}

/* Those of the stub, the loader, the allocator and the library. */
static const struct {
	const char *name;
	uint32_t number;
} calls[] = {
	CALL(brk),      CALL(clock_gettime),   CALL(close),          CALL(fcntl),
	CALL(fstat),    CALL(ftruncate),       CALL(futex),          CALL(getcwd),
	CALL(getpid),   CALL(madvise),         CALL(memfd_create),   CALL(mmap),
	CALL(mprotect), CALL(mremap),          CALL(munmap),         CALL(newfstatat),
	CALL(openat),   CALL(pread64),         CALL(prlimit64),      CALL(pwrite64),
	CALL(read),     CALL(restart_syscall), CALL(rt_sigprocmask),
#ifdef SYS_readlink
	CALL(readlink),
#else
	CALL(readlinkat), CALL(rt_sigreturn),
#endif
};

/* The accumulator at an instruction. Arguments are not known, so a test of one goes both ways. */
struct value {
	bool is_reached, is_known;
	uint32_t number;
};

static void reach(struct value *at, struct value value)
{
	at->is_known =
		value.is_known && (!at->is_reached || (at->is_known && at->number == value.number));
	at->number = value.number;
	at->is_reached = true;
}

static struct value value_after(const struct sock_filter *step, struct value value, uint32_t call)
{
	if (step->code == (BPF_LD | BPF_W | BPF_ABS))
		return (struct value){
			true, step->k < offsetof(struct seccomp_data, instruction_pointer),
			step->k == offsetof(struct seccomp_data, nr) ? call : HW_AUDIT_ARCH
		};
	if (step->code == (BPF_ALU | BPF_AND | BPF_K))
		return (struct value){ true, value.is_known, value.number & step->k };
	return (struct value){ true, false, 0 };
}

static void follow_jump(const struct sock_filter *step, struct value value, struct value *next)
{
	unsigned test = BPF_OP(step->code);
	bool is_known = value.is_known && BPF_SRC(step->code) == BPF_K,
	     holds = test == BPF_JEQ   ? value.number == step->k
		     : test == BPF_JGT ? value.number > step->k
		     : test == BPF_JGE ? value.number >= step->k
				       : (value.number & step->k) != 0;

	if (test == BPF_JA)
		return reach(next + step->k, value);
	if (holds || !is_known)
		reach(next + step->jt, value);
	if (!holds || !is_known)
		reach(next + step->jf, value);
}

/* It may refuse some arguments with an error, and no worse. The kernel has checked its jumps. */
static bool allows(const struct sock_filter *program, size_t length, uint32_t call)
{
	struct value *values = hw_need(calloc(length + 1, sizeof *values));
	bool may_allow = false, may_harm = false;

	values->is_reached = true;
	for (size_t i = 0; i < length; i++) {
		const struct sock_filter *step = &program[i];
		uint32_t action = step->code == (BPF_RET | BPF_K)
					  ? step->k & SECCOMP_RET_ACTION_FULL
					  : SECCOMP_RET_KILL;
		bool passes = action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG;

		if (!values[i].is_reached)
			continue;
		if (BPF_CLASS(step->code) == BPF_RET) {
			may_allow |= passes;
			may_harm |= !passes && action != SECCOMP_RET_ERRNO;
		} else if (BPF_CLASS(step->code) == BPF_JMP) {
			follow_jump(step, values[i], &values[i + 1]);
		} else {
			reach(&values[i + 1], value_after(step, values[i], call));
		}
	}
	free(values);
	return may_allow && !may_harm;
}

/* Filters only pile up, so threads that have as many are taken to have the same. */
static bool threads_agree(int pid, int tid)
{
	uint64_t mode = hw_thread_status(tid, "Seccomp:"),
		 count = hw_thread_status(tid, "Seccomp_filters:");
	int *threads = hw_target_threads(pid);
	bool agree = true;

	for (const int *other = threads; *other && agree; other++)
		agree = (hw_thread_status(*other, "Seccomp:") == mode &&
			 hw_thread_status(*other, "Seccomp_filters:") == count) ||
			!hw_thread_status(*other, "VmSize:");
	free(threads);
	return agree;
}

char *hw_seccomp_objection(int pid, int tid)
{
	static struct sock_filter program[BPF_MAXINSNS];

	if (!threads_agree(pid, tid))
		return hw_format("its threads have different seccomp filters");
	for (unsigned long index = 0; hw_thread_status(tid, "Seccomp:"); index++) {
		long length = ptrace(PTRACE_SECCOMP_GET_FILTER, tid, index, program);

		if (length < 0 && errno == ENOENT)
			break;
		if (length < 0)
			return hw_format("it has a seccomp filter that cannot be read%s",
					 errno == EACCES
						 ? " without CAP_SYS_ADMIN, or from under another. "
						   "In a container, use --privileged"
						 : "");
		for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
			if (!allows(program, (size_t)length, calls[i].number))
				return hw_format("its seccomp filter may forbid %s", calls[i].name);
	}
	return NULL;
}
