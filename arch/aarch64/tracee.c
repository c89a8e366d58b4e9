/*
 * Before it stops a thread for a tracer, the kernel here has already wound it back to the call that
 * it will restart, and it hides the reason. See do_signal in arch/arm64/kernel/signal.c.
 */
#include "arch/tracee.h"

#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define NUMBER(macro) "#" HW_IN_ASSEMBLY(macro)
#define SVC 0xd4000001u
#define INSTRUCTION_BYTES 4
#define BRANCH_TYPE_BITS (UINT64_C(3) << 10)
/* The start of the kernel's user_sve_header. */
struct vector_state {
	uint32_t bytes, most_bytes;
	uint16_t length, most_length, flags, reserved;
};
#define HAS_LONG_VECTORS 1

/*
 * The thread's sp and x19 point at it. No instruction can load every register and jump, so a
 * thread whose tracer has gone returns as from a signal's handler.
 */
struct frame {
	struct hw_stub_frame common;
	uint64_t x0, x7, mask_address;
	siginfo_t unused;
	ucontext_t context;
};

_Static_assert(offsetof(struct hw_stub_frame, find_errno) == 16 &&
		       offsetof(struct hw_stub_frame, function) == 48 &&
		       offsetof(struct frame, x0) == 72 && offsetof(struct frame, unused) == 96,
	       "the code below has these offsets");

/* It makes no call that sleeps, since that would replace the kernel's note of the thread's own. */
/* clang-format off */
__asm__(".pushsection .rodata\n"
	".balign 4\n"
	".globl hw_stub, hw_stub_masked, hw_stub_asked, hw_stub_done, hw_stub_end\n"
	"hw_stub:\n"
	"	mov x0, #2\n" /* SIG_SETMASK */
	"	mov x1, x19\n"
	"	ldr x2, [x19, #88]\n"
	"	mov x3, #8\n"
	"	mov x8, " NUMBER(SYS_rt_sigprocmask) "\n"
	"	svc #0\n"
	"hw_stub_masked:\n"
	"	mov x0, #0\n"
	"	mov x1, " NUMBER(HW_STUB_STACK_BYTES) "\n"
	"	mov x2, #3\n"    /* PROT_READ | PROT_WRITE */
	"	mov x3, #0x22\n" /* MAP_PRIVATE | MAP_ANONYMOUS */
	"	mov x4, #-1\n"
	"	mov x5, #0\n"
	"	mov x8, " NUMBER(SYS_mmap) "\n"
	"	svc #0\n"
	"	tbnz x0, #63, 5f\n"
	"	mov x20, x0\n"
	"	add sp, x0, " NUMBER(HW_STUB_STACK_BYTES) "\n"
	"	ldr x9, [x19, #16]\n"
	"	blr x9\n"
	"	mov x21, x0\n"
	"	ldr w22, [x0]\n"
	"	mov w23, #20000\n"
	"1:	subs w23, w23, #1\n"
	"	b.eq 4f\n"
	"	isb\n"
	"	ldr x0, [x19, #40]\n"
	"	ldr x9, [x19, #24]\n"
	"	blr x9\n"
	"	cbnz w0, 1b\n"
	"2:	mov x24, x0\n"
	"	str xzr, [x19, #48]\n"
	"	mov x8, " NUMBER(SYS_getpid) "\n"
	"	svc #0\n"
	"hw_stub_asked:\n"
	"	ldr x9, [x19, #48]\n"
	"	cbz x9, 3f\n"
	"	ldp x0, x1, [x19, #56]\n"
	"	blr x9\n"
	"	b 2b\n"
	"3:	ldp x9, x0, [x19, #32]\n"
	"	blr x9\n"
	"4:	str w22, [x21]\n"
	"	mov sp, x19\n"
	"	mov x0, x20\n"
	"	mov x1, " NUMBER(HW_STUB_STACK_BYTES) "\n"
	"	mov x8, " NUMBER(SYS_munmap) "\n"
	"	svc #0\n"
	/* A tracer cannot set x7 at a call's stop, nor the x0 that a restart will be given. */
	"5:	ldp x0, x7, [x19, #72]\n"
	"	mov x8, " NUMBER(SYS_getpid) "\n"
	"	svc #0\n"
	"hw_stub_done:\n"
	"	add sp, x19, #96\n"
	"	mov x8, " NUMBER(SYS_rt_sigreturn) "\n"
	"	svc #0\n"
	"hw_stub_end:\n"
	".popsection\n");
/* clang-format on */

static bool transfer(enum __ptrace_request request, int tid, long set, void *bytes, size_t count)
{
	return ptrace(request, tid, set, &(struct iovec){ bytes, count }) == 0;
}

static uint64_t word_at(int tid, uintptr_t address)
{
	return (uint64_t)ptrace(PTRACE_PEEKDATA, tid, address, NULL);
}

static bool is_call_at(int tid, uintptr_t address)
{
	return (uint32_t)word_at(tid, address) == SVC;
}

/*
 * EINTR has taken its place in x0. The kernel shows its own copy only at a system call's stop,
 * which it knows by the stop's siginfo. See ptrace_get_syscall_info in kernel/ptrace.c.
 */
static bool read_first_argument(int tid, unsigned long long *argument)
{
	const siginfo_t as_at_call = { .si_signo = SIGTRAP,
				       .si_code = SIGTRAP | PTRACE_EVENT_SECCOMP << 8 };
	struct __ptrace_syscall_info call = { 0 };
	siginfo_t real;

	if (ptrace(PTRACE_GETSIGINFO, tid, NULL, &real) != 0)
		return false;
	ptrace(PTRACE_SETSIGINFO, tid, NULL, &as_at_call);
	ptrace(PTRACE_GET_SYSCALL_INFO, tid, sizeof call, &call);
	ptrace(PTRACE_SETSIGINFO, tid, NULL, &real);
	*argument = call.seccomp.args[0];
	return call.op == PTRACE_SYSCALL_INFO_SECCOMP;
}

static bool is_descriptor_of(const struct hw_tracee *tracee, const char *kind)
{
	char path[48], name[16] = "";

	sprintf(path, "/proc/%d/fd/%d", tracee->tid, (int)*tracee->call.arguments);
	return readlink(path, name, sizeof name) > 0 && strncmp(name, kind, strlen(kind)) == 0;
}

/* A signal's frame begins with x29 and x30. So may that of a function which has just returned. */
static bool may_have_had_signal(const struct hw_tracee *tracee)
{
	const struct user_regs_struct *now = &tracee->registers;
	const uintptr_t record = (now->sp & ~(uintptr_t)15) - 16;

	return word_at(tracee->tid, record) == now->regs[29] &&
	       word_at(tracee->tid, record + 8) == now->regs[30];
}

/*
 * A thread that is just back from a signal's handler has a true EINTR, and the kernel's copy is
 * then whatever the handler left in x0. That will hardly be what we saw, or suit the few calls that
 * a stop can fail.
 */
static bool is_our_doing(const struct hw_tracee *tracee, const struct hw_system_call *seen)
{
	if (seen->number == tracee->call.number && *seen->arguments == *tracee->call.arguments)
		return true;
	switch (tracee->call.number) {
	case SYS_epoll_pwait:
	case SYS_epoll_pwait2:
	case SYS_io_uring_enter:
		return is_descriptor_of(tracee, "anon_inode:");
	case SYS_rt_sigtimedwait:
	case SYS_semop:
	case SYS_semtimedop:
	case SYS_io_getevents:
		return !may_have_had_signal(tracee);
	default:
		return is_descriptor_of(tracee, "socket:") && !may_have_had_signal(tracee);
	}
}

bool hw_tracee_read(struct hw_tracee *tracee, int tid, const struct hw_system_call *seen,
		    bool has_woken)
{
	struct user_regs_struct *now = &tracee->registers;

	*tracee = (struct hw_tracee){ .tid = tid };
	if (!transfer(PTRACE_GETREGSET, tid, NT_PRSTATUS, now, sizeof *now))
		return false;
	tracee->call.number = (int)now->regs[8];
	memcpy(tracee->call.arguments, now->regs, sizeof tracee->call.arguments);
	tracee->was_seen_asleep = !has_woken && seen->number == tracee->call.number;
	if (is_call_at(tid, now->pc))
		tracee->state = HW_CALL_RESTARTS;
	else if ((long long)now->regs[0] == -EINTR &&
		 is_call_at(tid, now->pc - INSTRUCTION_BYTES) &&
		 read_first_argument(tid, tracee->call.arguments) && is_our_doing(tracee, seen))
		tracee->state = HW_CALL_WAS_CUT_SHORT;
	return true;
}

/* At the call, if it was in one. */
static struct user_regs_struct wound_back(const struct hw_tracee *tracee)
{
	struct user_regs_struct registers = tracee->registers;

	if (tracee->state == HW_CALL_WAS_CUT_SHORT) {
		memcpy(registers.regs, tracee->call.arguments, sizeof tracee->call.arguments);
		registers.pc -= INSTRUCTION_BYTES;
	}
	return registers;
}

/* What the call would have told the kernel. A sleep that we did not see has only just begun. */
static long restart_code_of(const struct hw_tracee *tracee)
{
	const struct hw_system_call *call = &tracee->call;

	if (tracee->state == HW_CALL_WAS_CUT_SHORT)
		return HW_RESTART_NO_HANDLER;
	switch (call->number) {
	case SYS_nanosleep:
	case SYS_clock_nanosleep:
		return tracee->was_seen_asleep && (call->number == SYS_nanosleep ||
						   !(call->arguments[1] & TIMER_ABSTIME))
			       ? HW_RESTART_BLOCK
			       : HW_RESTART_NO_HANDLER;
	case SYS_futex:
		return call->arguments[3] ? HW_RESTART_NO_HANDLER : HW_RESTART_SYS;
	case SYS_restart_syscall:
	case SYS_ppoll:
	case SYS_pselect6:
	case SYS_rt_sigsuspend:
		return HW_RESTART_NO_HANDLER;
	default:
		return HW_RESTART_SYS;
	}
}

static struct fpsimd_context *vectors_in(ucontext_t *context)
{
	return (struct fpsimd_context *)context->uc_mcontext.__reserved;
}

/* The stub's own way back is still open after each of these but the last. */
static void leave_stub(const struct hw_tracee *tracee, struct user_regs_struct *registers)
{
	struct frame frame;
	const struct iovec to = { &frame, sizeof frame },
			   from = { (void *)tracee->frame,
				    sizeof frame }; // NOLINT(performance-no-int-to-ptr)

	if (process_vm_readv(tracee->tid, &to, 1, &from, 1, 0) != sizeof frame)
		return;

	const struct fpsimd_context *saved = vectors_in(&frame.context);
	struct user_fpsimd_struct vectors = { .fpsr = saved->fpsr, .fpcr = saved->fpcr };
	memcpy(vectors.vregs, saved->vregs, sizeof vectors.vregs);
	transfer(PTRACE_SETREGSET, tracee->tid, NT_PRFPREG, &vectors, sizeof vectors);
	/* So that the kernel decides, as ever, what a signal does to the call that waits. */
	if (tracee->state != HW_IN_NO_CALL) {
		registers->regs[0] = (unsigned long long)-restart_code_of(tracee);
		registers->pc += INSTRUCTION_BYTES;
	} else {
		transfer(PTRACE_SETREGSET, tracee->tid, NT_ARM_SYSTEM_CALL, &(int){ -1 },
			 sizeof(int));
	}
	ptrace(PTRACE_SETSIGMASK, tracee->tid, sizeof(uint64_t), &frame.context.uc_sigmask);
	transfer(PTRACE_SETREGSET, tracee->tid, NT_PRSTATUS, registers, sizeof *registers);
}

void hw_tracee_restore(const struct hw_tracee *tracee, bool is_from_stub)
{
	struct user_regs_struct registers = wound_back(tracee);

	if (is_from_stub)
		leave_stub(tracee, &registers);
	else
		transfer(PTRACE_SETREGSET, tracee->tid, NT_PRSTATUS, &registers, sizeof registers);
}

/* Any system call throws away all but the low bits of SVE's and SME's vectors. */
static bool has_long_vectors(int tid)
{
	struct vector_state state;

	return transfer(PTRACE_GETREGSET, tid, NT_ARM_SVE, &state, sizeof state) &&
	       (state.flags & HAS_LONG_VECTORS || state.bytes == sizeof state);
}

bool hw_tracee_enter_stub(struct hw_tracee *tracee, uintptr_t stub,
			  const struct hw_stub_frame *common)
{
	struct user_regs_struct old = wound_back(tracee), fresh = old;
	struct user_fpsimd_struct vectors;

	if ((tracee->state == HW_IN_NO_CALL && has_long_vectors(tracee->tid)) ||
	    !transfer(PTRACE_GETREGSET, tracee->tid, NT_PRFPREG, &vectors, sizeof vectors))
		return false;
	tracee->frame = (old.sp - sizeof(struct frame)) & ~(uintptr_t)15;

	struct frame frame = {
		*common,
		old.regs[0],
		old.regs[7],
		tracee->frame + offsetof(struct frame, context.uc_sigmask),
		/* The kernel passes over a signal stack whose flags make no sense. */
		.context = { .uc_stack.ss_flags = -1,
			     .uc_mcontext = { .sp = old.sp, .pc = old.pc, .pstate = old.pstate } },
	};
	struct fpsimd_context *saved = vectors_in(&frame.context);
	memcpy(frame.context.uc_mcontext.regs, old.regs, sizeof old.regs);
	*saved = (struct fpsimd_context){
		{ FPSIMD_MAGIC, sizeof *saved }, vectors.fpsr, vectors.fpcr, { 0 }
	};
	memcpy(saved->vregs, vectors.vregs, sizeof vectors.vregs);

	fresh.pc = stub;
	fresh.regs[19] = fresh.sp = tracee->frame;
	fresh.pstate &= ~BRANCH_TYPE_BITS;
	return hw_tracee_push(tracee, &frame, sizeof frame) &&
	       transfer(PTRACE_SETREGSET, tracee->tid, NT_PRSTATUS, &fresh, sizeof fresh);
}

void hw_tracee_take_answer(const struct hw_tracee *tracee, uint64_t *result, uintptr_t *stack)
{
	struct user_regs_struct now = { 0 };

	transfer(PTRACE_GETREGSET, tracee->tid, NT_PRSTATUS, &now, sizeof now);
	*result = now.regs[24];
	*stack = now.regs[20];
}
