/*
 * arch/tracee.h: a thread that we have stopped with ptrace, and the stub that it runs for us.
 *
 * The stub blocks signals, moves to a stack of its own, and takes the loader's lock. It then makes
 * the calls that its tracer writes into the frame, and puts everything back. It needs no tracer for
 * that, so the thread comes to no harm if the tracer is killed.
 */
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <sys/uio.h>
#include <sys/user.h>

/* The lowest part of its stack is for the calls' arguments. */
#define HW_STUB_STACK_BYTES 0x40000

#define HW_QUOTED(text) #text
#define HW_IN_ASSEMBLY(macro) HW_QUOTED(macro)

/* The kernel's own, from include/linux/errno.h. With the first, a handler's flags decide. */
#define HW_RESTART_SYS 512
#define HW_RESTART_NO_HANDLER 514
#define HW_RESTART_BLOCK 516

struct hw_system_call {
	long number;
	unsigned long long arguments[4];
};

struct hw_tracee {
	int tid;
	enum {
		HW_IN_NO_CALL,
		HW_CALL_RESTARTS,
		HW_CALL_WAS_CUT_SHORT /* with EINTR */
	} state;
	struct hw_system_call
		call; /* its last argument may be changed, if it is to be made again */
	bool was_seen_asleep;
	uintptr_t frame;
	struct user_regs_struct registers;
};

/* It lies on the thread's own stack, beneath all that is in use. */
struct hw_stub_frame {
	uint64_t blocked, mask;
	uint64_t find_errno, try_lock, unlock, lock;
	uint64_t function, arguments[2]; /* with no function, it ends */
};

/* Each label follows a system call. At `asked` it waits for the next function. */
extern const char hw_stub[], hw_stub_masked[], hw_stub_asked[], hw_stub_done[], hw_stub_end[];

/* `seen` is the call that it was in just before it was stopped. */
bool hw_tracee_read(struct hw_tracee *tracee, int tid, const struct hw_system_call *seen,
		    bool has_woken);
/*
 * Gives it its registers back, and has a call that was cut short made again. `is_from_stub` says
 * that it is at hw_stub_done.
 */
void hw_tracee_restore(const struct hw_tracee *tracee, bool is_from_stub);
/* One write of the registers commits the thread. Before it, nothing that matters has changed. */
bool hw_tracee_enter_stub(struct hw_tracee *tracee, uintptr_t stub,
			  const struct hw_stub_frame *frame);
/* At hw_stub_asked: the last function's result, and the lowest address of the stub's stack. */
void hw_tracee_take_answer(const struct hw_tracee *tracee, uint64_t *result, uintptr_t *stack);

/* Unlike a write to /proc/PID/mem, this heeds a guard page. */
static inline bool hw_tracee_push(const struct hw_tracee *tracee, const void *bytes, size_t count)
{
	const struct iovec from = { (void *)bytes, count },
			   to = { (void *)tracee->frame,
				  count }; // NOLINT(performance-no-int-to-ptr)

	return process_vm_writev(tracee->tid, &from, 1, &to, 1, 0) == (ssize_t)count;
}
