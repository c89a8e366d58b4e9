#include "alloc/scan/restart.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/libc-version.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "alloc/scan/halt.h"
#include "alloc/stack/readable.h"
#include "alloc/stack/rules.h"
#include "alloc/stack/walk.h"
#include "arch/x86_64/leave.h"

#define SYSCALL_BYTES 2
#define MOVE_TO_EAX 0xb8
#define CLEAR_EAX "\x31\xc0"
#define SET_UP_BYTES 32
#define MOVE_RSI_TO_RAX "\x48\x89\xf0"
#define LOAD_RAX_BY_RSP "\x48\x8b\x44\x24"
#define LOAD_RAX_BY_RBP "\x48\x8b\x45"
#define RETURN '\xc3'
#define MOST_NUMBER 511

__thread bool hw_restart_has_caller, hw_restart_is_callers;

enum remedy {
	LEAVE_INTERRUPTED,
	CALL_AGAIN,
	CONTINUE_CALL, /* the kernel has kept its deadline, for restart_syscall */
	TELL_CALLER,
};

enum interruption {
	NO_HANDLER,
	RESTARTING_HANDLER,
	INTERRUPTING_HANDLER
};

static bool is_syscall_instruction(greg_t address)
{
	return memcmp(hw_pointer((uintptr_t)address), "\x0f\x05", SYSCALL_BYTES) == 0;
}

/* The instruction leaves the address after it in rcx. */
static bool has_returned(const greg_t *registers)
{
	return registers[REG_RCX] == registers[REG_RIP] &&
	       is_syscall_instruction(registers[REG_RIP] - SYSCALL_BYTES);
}

static bool was_wound_back(const greg_t *registers)
{
	return registers[REG_RCX] == registers[REG_RIP] + SYSCALL_BYTES &&
	       is_syscall_instruction(registers[REG_RIP]);
}

bool hw_restart_was_in_call(const ucontext_t *context)
{
	return has_returned(context->uc_mcontext.gregs) ||
	       was_wound_back(context->uc_mcontext.gregs);
}

/*
 * For a thread that was not asleep in the call when we looked: it was entering, or had been woken
 * and had no processor yet. libc loads the number just before.
 */
static long number_in_code(uintptr_t instruction)
{
	const uint8_t *at = hw_pointer(instruction);
	size_t reach = MIN(instruction % HW_PAGE_BYTES, SET_UP_BYTES);

	if (reach >= 2 && memcmp(at - 2, CLEAR_EAX, 2) == 0)
		return SYS_read;
	for (size_t back = 1; back <= reach && !is_syscall_instruction((greg_t)(at - back));
	     back++) {
		const uint8_t *code = at - back;

		if (back >= 5 && code[0] == MOVE_TO_EAX && code[2] <= 1 && !code[3] && !code[4])
			return code[1] | code[2] << 8;
	}
	return -1;
}

/* Moves to the caller, if the frame is libc's and of a plain kind. */
static bool step_out(struct hw_caller *at)
{
	struct dl_find_object object, libc;

	if (_dl_find_object(hw_pointer(at->ip - 1), &object) != 0 ||
	    _dl_find_object((void *)gnu_get_libc_version(), &libc) != 0 ||
	    object.dlfo_link_map != libc.dlfo_link_map)
		return false;

	struct hw_rule rule =
		hw_rules_learn(at->ip, object.dlfo_eh_frame, (struct hw_span){ 0, 0 });
	if (rule.kind != HW_RULE_SP && rule.kind != HW_RULE_BP)
		return false;
	at->sp = (rule.kind == HW_RULE_SP ? at->sp : at->bp) + (uintptr_t)rule.offset;
	at->ip = *(const uintptr_t *)hw_pointer(at->sp + (uintptr_t)rule.ip_offset);
	if (rule.bp_offset)
		at->bp = *(const uintptr_t *)hw_pointer(at->sp + (uintptr_t)rule.bp_offset);
	return true;
}

/*
 * From glibc 2.41, one function makes every call that can be cancelled, itself or through a stub.
 * The number is its seventh argument, and so is on the stack.
 */
static long number_on_stack(const greg_t *registers)
{
	struct hw_caller at = { (uintptr_t)registers[REG_RIP], (uintptr_t)registers[REG_RSP],
				(uintptr_t)registers[REG_RBP] };
	const char *code = hw_pointer(at.ip - SYSCALL_BYTES);

	if (!hw_page_is_readable(at.ip - SYSCALL_BYTES - SET_UP_BYTES) || !step_out(&at))
		return -1;

	bool is_stub = memmem(code - SET_UP_BYTES, SET_UP_BYTES, MOVE_RSI_TO_RAX, 3) &&
		       code[SYSCALL_BYTES] == RETURN,
	     is_direct = memcmp(code - 5, LOAD_RAX_BY_RSP, 4) == 0 ||
			 memcmp(code - 4, LOAD_RAX_BY_RBP, 3) == 0;
	if (!is_direct && !(is_stub && step_out(&at)))
		return -1;

	uintptr_t number = *(const uintptr_t *)hw_pointer(at.sp);
	return number <= MOST_NUMBER ? (long)number : -1;
}

static long number_of(const greg_t *registers, const struct hw_system_call *seen)
{
	static const int argument_registers[] = {
		REG_RDI, REG_RSI, REG_RDX, REG_R10, REG_R8, REG_R9
	};
	bool same = seen->number >= 0 && seen->pc == (uint64_t)registers[REG_RIP] &&
		    seen->sp == (uint64_t)registers[REG_RSP];

	for (size_t i = 0; i < 6; i++)
		same &= seen->arguments[i] == (uint64_t)registers[argument_registers[i]];

	long number = same ? seen->number : number_on_stack(registers);
	return number >= 0 ? number : number_in_code((uintptr_t)registers[REG_RIP] - SYSCALL_BYTES);
}

static bool is_transfer(long number)
{
	static const long transfers[] = { SYS_read,     SYS_readv,    SYS_write,   SYS_writev,
					  SYS_recvfrom, SYS_recvmsg,  SYS_sendto,  SYS_sendmsg,
					  SYS_recvmmsg, SYS_sendmmsg, SYS_connect, SYS_accept,
					  SYS_accept4,  SYS_preadv2 };

	for (size_t i = 0; i < sizeof transfers / sizeof *transfers; i++)
		if (number == transfers[i])
			return true;
	return false;
}

static enum remedy remedy_for(long number, const greg_t *registers)
{
	switch (number) {
	case SYS_restart_syscall:
	case SYS_nanosleep:
	case SYS_poll:
		return CONTINUE_CALL;
	case SYS_clock_nanosleep:
		return registers[REG_RSI] & TIMER_ABSTIME ? CALL_AGAIN : CONTINUE_CALL;
	case SYS_futex:
		return (registers[REG_RSI] & FUTEX_CMD_MASK) == FUTEX_WAIT ? CONTINUE_CALL
									   : CALL_AGAIN;
	case SYS_epoll_wait:
	case SYS_epoll_pwait:
	case SYS_rt_sigtimedwait:
		return hw_restart_has_caller ? TELL_CALLER : CALL_AGAIN;
	/* The first three have written the time left into their arguments. */
	case SYS_select:
	case SYS_pselect6:
	case SYS_ppoll:
	case SYS_pause:
	case SYS_rt_sigsuspend:
	case SYS_msgrcv:
	case SYS_msgsnd:
	case SYS_semop:
	/* These and a socket's timeout begin anew, so only one that has just begun is signalled. */
	case SYS_semtimedop:
	case SYS_epoll_pwait2:
	case SYS_io_getevents:
	case SYS_io_uring_enter:
		return CALL_AGAIN;
	default:
		return is_transfer(number) ? CALL_AGAIN : LEAVE_INTERRUPTED;
	}
}

/* Of the calls that SA_RESTART restarts, those that the host's own signal may be meant to end. */
static bool can_be_interrupted(const greg_t *registers)
{
	long number = registers[REG_RAX], operation = registers[REG_RSI] & FUTEX_CMD_MASK;

	return is_transfer(number) || number == SYS_wait4 || number == SYS_waitid ||
	       number == SYS_flock || number == SYS_fcntl || number == SYS_openat ||
	       (number == SYS_futex && (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET));
}

/* What the signals that came during the pause would have done to the call. */
static enum interruption pending_interruption(const ucontext_t *context)
{
	enum interruption worst = NO_HANDLER;
	uint64_t pending = 0, blocked;

	memcpy(&blocked, &context->uc_sigmask, sizeof blocked);
	syscall(SYS_rt_sigpending, &pending, sizeof pending);
	for (pending &= ~(blocked | HW_HALT_SIGNAL_BIT); pending; pending &= pending - 1) {
		struct hw_signal_action action = { 0 };

		syscall(SYS_rt_sigaction, __builtin_ctzll(pending) + 1, NULL, &action,
			sizeof action.mask);
		if ((uintptr_t)action.handler > (uintptr_t)SIG_IGN)
			worst = MAX(worst, action.flags & SA_RESTART ? RESTARTING_HANDLER
								     : INTERRUPTING_HANDLER);
	}
	return worst;
}

/* The time left that select and ppoll wrote back is that before the pause. */
static void deduct_pause(long number, const greg_t *registers, int64_t paused_ns)
{
	int64_t unit_ns = number == SYS_select ? 1000 : 1;
	struct timespec *left =
		hw_pointer((uintptr_t)registers[number == SYS_ppoll ? REG_RDX : REG_R8]);

	if ((number != SYS_select && number != SYS_pselect6 && number != SYS_ppoll) || !left ||
	    left->tv_sec > INT32_MAX)
		return;

	int64_t left_ns = MAX(left->tv_sec * HW_SECOND + left->tv_nsec * unit_ns - paused_ns, 0);
	/* The kernel writes there first, since the caller's memory may be read-only. */
	if (syscall(SYS_clock_gettime, CLOCK_MONOTONIC, left) == 0)
		*left = (struct timespec){ left_ns / HW_SECOND, left_ns % HW_SECOND / unit_ns };
}

static void wind_back(ucontext_t *context, const struct hw_system_call *seen, int64_t paused_ns)
{
	greg_t *registers = context->uc_mcontext.gregs;
	long number = number_of(registers, seen);
	enum remedy remedy = remedy_for(number, registers);

	hw_restart_is_callers = remedy == TELL_CALLER;
	if (remedy != CALL_AGAIN && remedy != CONTINUE_CALL)
		return;
	deduct_pause(number, registers, paused_ns);
	registers[REG_RAX] = remedy == CONTINUE_CALL && hw_leave_is_possible(context)
				     ? SYS_restart_syscall
				     : number;
	registers[REG_RIP] -= SYSCALL_BYTES;
}

void hw_restart(ucontext_t *context, const struct hw_system_call *seen, int64_t paused_ns)
{
	greg_t *registers = context->uc_mcontext.gregs;
	int saved_errno = errno;

	if (registers[REG_RAX] == -EINTR && has_returned(registers)) {
		if (pending_interruption(context) == NO_HANDLER)
			wind_back(context, seen, paused_ns);
	} else if (was_wound_back(registers) && can_be_interrupted(registers) &&
		   pending_interruption(context) == INTERRUPTING_HANDLER) {
		registers[REG_RAX] = -EINTR;
		registers[REG_RIP] += SYSCALL_BYTES;
	}
	errno = saved_errno;

	bool continues = (registers[REG_RAX] == SYS_restart_syscall && was_wound_back(registers)) ||
			 hw_leave_was_under_way(context);
	if (continues && hw_leave_is_possible(context))
		hw_leave(context);
}
