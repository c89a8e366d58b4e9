#include "alloc/scan/halt.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "alloc/backend/backend.h"
#include "alloc/base/pages.h"
#include "alloc/sampling/live.h"

/* Tells our signal from any other. */
#define SENDER_MARK 0x68776879

/* An answer is one of these with the pause's number, or the address of an hw_halted. */
enum {
	ASKED = 1,
	PUT_OFF = 2,
	STATE_BITS = 2
};

static struct hw_halt_slot *slots;
static struct hw_signal_action glibcs;
static uint32_t pause_count, pause_number; /* the second is a futex, and 0 between pauses */
static int pausing_pid;
static __thread uintptr_t aside_sp;
static __thread struct hw_halt_slot
	*owed_slot; /* it was put off, and halts at its next checkpoint */
static __thread uint32_t owed_number;
static __thread stack_t owed_signal_stack;

static uintptr_t token(uint32_t number, unsigned state)
{
	return (uintptr_t)number << STATE_BITS | state;
}

/* With no timeout, which would replace the deadline that the kernel keeps for the host's call. */
static void wait_out(uint32_t number)
{
	while (number && HW_LOAD(pause_number) == number)
		syscall(SYS_futex, &pause_number, FUTEX_WAIT_PRIVATE, number, NULL);
}

static uintptr_t register_in(const ucontext_t *context, size_t offset)
{
	return *(const uintptr_t *)hw_pointer((uintptr_t)context + offset);
}

/* There the table may lack a block, or the thread hold a lock that another needs to get out. */
static bool is_in_allocator(const ucontext_t *context)
{
	uintptr_t pc = register_in(context, HW_CONTEXT_IP);

	return hw_thread.busy || hw_thread.resizing || hw_backend_has_code_at(pc);
}

static void halt(struct hw_halt_slot *slot, uint32_t number, const ucontext_t *context)
{
	uintptr_t sp = register_in(context, HW_CONTEXT_SP), asked = token(number, ASKED);
	bool in_call = hw_restart_was_in_call(context);
	const struct hw_halted halted = {
		.thread_pointer = (uintptr_t)__builtin_thread_pointer(),
		.sp = aside_sp
			      ?: in_call ? sp
					 : sp - HW_RED_ZONE_BYTES,
		.on_signal_stack =
			sp - (uintptr_t)context->uc_stack.ss_sp < context->uc_stack.ss_size,
		.in_call = in_call,
		.signal_stack = context->uc_stack,
		.context = aside_sp ? NULL : context,
	};

	if (!aside_sp && is_in_allocator(context)) {
		owed_slot = slot;
		owed_signal_stack = halted.on_signal_stack ? (stack_t){ 0 } : context->uc_stack;
		HW_STORE(owed_number, number);
		HW_CAS(slot->answer, &asked, token(number, PUT_OFF));
	} else if (HW_CAS(slot->answer, &asked, (uintptr_t)&halted)) {
		wait_out(number);
	}
}

static void on_signal(int number, siginfo_t *info, void *context)
{
	if (info->si_code != SI_TIMER || info->si_errno != SENDER_MARK) {
		glibcs.handler(number, info, context);
		return;
	}

	uintptr_t value = (uintptr_t)info->si_value.sival_ptr;
	struct hw_halt_slot *slot = &slots[value % HW_MOST_THREADS];
	struct hw_system_call call = slot->call;
	int saved_errno = errno;
	int64_t start_ns = hw_now_ns();
	halt(slot, (uint32_t)(value / HW_MOST_THREADS), context);
	errno = saved_errno;
	hw_restart(context, &call, hw_now_ns() - start_ns);
}

HW_HIDDEN int hw_halt_run_aside(int (*work)(void), uintptr_t sp);
__attribute__((used)) int hw_halt_run_aside(int (*work)(void), uintptr_t sp)
{
	uintptr_t outer_sp = HW_SWAP(aside_sp, sp);
	int result = work();

	HW_STORE(aside_sp, outer_sp);
	return result;
}

static int halt_at_checkpoint(void)
{
	const struct hw_halted halted = { .thread_pointer = (uintptr_t)__builtin_thread_pointer(),
					  .sp = aside_sp,
					  .signal_stack = owed_signal_stack };
	uint32_t number = HW_LOAD(pause_number);
	uintptr_t put_off = token(number, PUT_OFF);
	int saved_errno = errno;

	/* Any other thread answers when the signal comes. */
	if (number && HW_LOAD(owed_number) == number)
		HW_CAS(owed_slot->answer, &put_off, (uintptr_t)&halted);

	/* A child may have been forked as the pause began. */
	if (getpid() == HW_LOAD(pausing_pid))
		wait_out(number);
	errno = saved_errno;
	return 0;
}

/* A thread that does little but allocate would seldom be caught outside the allocator. */
static void at_checkpoint(void)
{
	hw_halt_aside(halt_at_checkpoint);
}

/* glibc installs its handler when the first thread is created: see hw_scan_prepare. */
static bool install_handler(void)
{
	struct hw_signal_action action;

	if (syscall(SYS_rt_sigaction, HW_HALT_SIGNAL, NULL, &action, sizeof action.mask) != 0 ||
	    (uintptr_t)action.handler <= (uintptr_t)SIG_IGN)
		return false;
	if (action.handler == on_signal)
		return true;
	if (glibcs.handler)
		return false;
	glibcs = action;
	action.handler = on_signal;
	action.flags |= SA_SIGINFO | SA_RESTART | SA_ONSTACK;
	action.mask = UINT64_MAX;
	return syscall(SYS_rt_sigaction, HW_HALT_SIGNAL, &action, NULL, sizeof action.mask) == 0;
}

struct hw_halt_slot *hw_halt_begin(void)
{
	slots = slots ?: hw_pages_take(HW_MOST_THREADS * sizeof *slots);
	if (!slots || !install_handler())
		return NULL;
	HW_STORE(pausing_pid, getpid());
	HW_STORE(pause_number, ++pause_count);
	HW_STORE(hw_live_checkpoint, at_checkpoint);
	return slots;
}

int hw_halt_ask(struct hw_halt_slot *slot)
{
	/* exec discards a timer's pending signal. Any other would kill the new program. */
	siginfo_t info = { .si_signo = HW_HALT_SIGNAL,
			   .si_code = SI_TIMER,
			   .si_errno = SENDER_MARK };

	info.si_value.sival_ptr =
		hw_pointer((uintptr_t)pause_number * HW_MOST_THREADS + (uintptr_t)(slot - slots));
	/* It may have just halted by itself. */
	uintptr_t answer = HW_LOAD(slot->answer);
	if ((answer && !(answer & (ASKED | PUT_OFF))) ||
	    !HW_CAS(slot->answer, &answer, token(pause_number, ASKED)))
		return 0;
	return syscall(SYS_rt_tgsigqueueinfo, pausing_pid, slot->tid, HW_HALT_SIGNAL, &info)
		       ? -errno
		       : 0;
}

const struct hw_halted *hw_halt_answer(const struct hw_halt_slot *slot)
{
	uintptr_t answer = HW_LOAD(slot->answer);

	return answer & (ASKED | PUT_OFF) ? NULL : hw_pointer(answer);
}

const struct hw_halted *hw_halt_view(const struct hw_halt_slot *slot)
{
	return slot->watched ? &slot->sleeper : hw_halt_answer(slot);
}

bool hw_halt_was_put_off(const struct hw_halt_slot *slot)
{
	return HW_LOAD(slot->answer) & PUT_OFF;
}

void hw_halt_end(void)
{
	HW_STORE(hw_live_checkpoint, NULL);
	if (HW_SWAP(pause_number, 0))
		syscall(SYS_futex, &pause_number, FUTEX_WAKE_PRIVATE, INT_MAX);
}
