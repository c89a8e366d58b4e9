#include "arch/tracee.h"

#include <errno.h>
#include <stddef.h>
#include <sys/platform/x86.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>

#define NUMBER(macro) "$" HW_IN_ASSEMBLY(macro)
#define RED_ZONE_BYTES 128
#define SYSCALL_BYTES 2

/* The thread's sp and rbx point at it. */
struct frame {
	struct hw_stub_frame common;
	uint64_t r15, r14, r13, r12, rbp, rbx, r11, r10, r9, r8, rax, rcx, rdx, rsi, rdi, flags, ip;
};

_Static_assert(offsetof(struct hw_stub_frame, find_errno) == 16 &&
		       offsetof(struct hw_stub_frame, function) == 48 &&
		       offsetof(struct frame, r15) == 72,
	       "the code below has these offsets");

/* It makes no call that sleeps, since that would replace the kernel's note of the thread's own. */
/* clang-format off */
__asm__(".pushsection .rodata\n"
	".globl hw_stub, hw_stub_masked, hw_stub_asked, hw_stub_done, hw_stub_end\n"
	"hw_stub:\n"
	"	mov " NUMBER(SYS_rt_sigprocmask) ", %eax\n"
	"	mov $2, %edi\n" /* SIG_SETMASK */
	"	mov %rbx, %rsi\n"
	"	lea 8(%rbx), %rdx\n"
	"	mov $8, %r10d\n"
	"	syscall\n"
	"hw_stub_masked:\n"
	"	mov " NUMBER(SYS_mmap) ", %eax\n"
	"	xor %edi, %edi\n"
	"	mov " NUMBER(HW_STUB_STACK_BYTES) ", %esi\n"
	"	mov $3, %edx\n"     /* PROT_READ | PROT_WRITE */
	"	mov $0x22, %r10d\n" /* MAP_PRIVATE | MAP_ANONYMOUS */
	"	or $-1, %r8\n"
	"	xor %r9d, %r9d\n"
	"	syscall\n"
	"	test %rax, %rax\n"
	"	js 5f\n"
	"	mov %rax, %r12\n"
	"	lea -4096(%rax, %rsi), %rsp\n"
	"	mov $0xff, %eax\n" /* every register up to AVX-512's */
	"	xor %edx, %edx\n"
	"	xsave64 (%rsp)\n"
	"	cld\n"
	"	call *16(%rbx)\n"
	"	mov %rax, %r13\n"
	"	mov (%rax), %r14d\n"
	"	mov $20000, %ebp\n"
	"1:	dec %ebp\n"
	"	jz 4f\n"
	"	pause\n"
	"	mov 40(%rbx), %rdi\n"
	"	call *24(%rbx)\n"
	"	test %eax, %eax\n"
	"	jnz 1b\n"
	"2:	mov %rax, %r15\n"
	"	movq $0, 48(%rbx)\n"
	"	mov " NUMBER(SYS_getpid) ", %eax\n"
	"	syscall\n"
	"hw_stub_asked:\n"
	"	mov 48(%rbx), %rax\n"
	"	test %rax, %rax\n"
	"	jz 3f\n"
	"	mov 56(%rbx), %rdi\n"
	"	mov 64(%rbx), %rsi\n"
	"	call *%rax\n"
	"	jmp 2b\n"
	"3:	mov 40(%rbx), %rdi\n"
	"	call *32(%rbx)\n"
	"4:	mov %r14d, (%r13)\n"
	"	mov $0xff, %eax\n"
	"	xor %edx, %edx\n"
	"	xrstor64 (%rsp)\n"
	"	mov %rbx, %rsp\n"
	"	mov " NUMBER(SYS_munmap) ", %eax\n"
	"	mov %r12, %rdi\n"
	"	mov " NUMBER(HW_STUB_STACK_BYTES) ", %esi\n"
	"	syscall\n"
	"5:	mov " NUMBER(SYS_rt_sigprocmask) ", %eax\n"
	"	mov $2, %edi\n"
	"	lea 8(%rbx), %rsi\n"
	"	xor %edx, %edx\n"
	"	mov $8, %r10d\n"
	"	syscall\n"
	"hw_stub_done:\n"
	"	add $72, %rsp\n"
	"	.irp register, r15, r14, r13, r12, rbp, rbx, r11, r10, r9, r8, rax, rcx, rdx, rsi, rdi\n"
	"	pop %\\register\n"
	"	.endr\n"
	"	popfq\n"
	"	ret " NUMBER(RED_ZONE_BYTES) "\n"
	"hw_stub_end:\n"
	".popsection\n");
/* clang-format on */

static bool restarts(const struct user_regs_struct *registers)
{
	long long error = -(long long)registers->rax;

	return (long long)registers->orig_rax >= 0 && error >= HW_RESTART_SYS &&
	       error <= HW_RESTART_BLOCK;
}

bool hw_tracee_read(struct hw_tracee *tracee, int tid, const struct hw_system_call *seen,
		    bool has_woken)
{
	struct user_regs_struct *now = &tracee->registers;

	(void)seen, (void)has_woken;
	*tracee = (struct hw_tracee){ .tid = tid };
	if (ptrace(PTRACE_GETREGS, tid, NULL, now) != 0)
		return false;
	tracee->call = (struct hw_system_call){ (long)now->orig_rax,
						{ now->rdi, now->rsi, now->rdx, now->r10 } };
	if (restarts(now))
		tracee->state = HW_CALL_RESTARTS;
	else if (tracee->call.number >= 0 && (long long)now->rax == -EINTR)
		tracee->state = HW_CALL_WAS_CUT_SHORT;
	return true;
}

static struct user_regs_struct resumed(const struct hw_tracee *tracee)
{
	struct user_regs_struct registers = tracee->registers;

	/* If a handler runs first, the kernel still gives EINTR. */
	if (tracee->state == HW_CALL_WAS_CUT_SHORT) {
		registers.rax = (unsigned long long)-HW_RESTART_NO_HANDLER;
		registers.r10 = tracee->call.arguments[3];
	}
	return registers;
}

void hw_tracee_restore(const struct hw_tracee *tracee, bool is_from_stub)
{
	const struct user_regs_struct registers = resumed(tracee);

	(void)is_from_stub;
	ptrace(PTRACE_SETREGS, tracee->tid, NULL, &registers);
}

bool hw_tracee_enter_stub(struct hw_tracee *tracee, uintptr_t stub,
			  const struct hw_stub_frame *common)
{
	struct user_regs_struct old = resumed(tracee), fresh = old;

	/* What the kernel would do, for a thread that may have to resume without its help. */
	if (restarts(&old)) {
		old.rax = (long long)old.rax == -HW_RESTART_BLOCK ? SYS_restart_syscall
								  : old.orig_rax;
		old.rip -= SYSCALL_BYTES;
	}

	const struct frame frame = { *common, old.r15, old.r14, old.r13, old.r12,    old.rbp,
				     old.rbx, old.r11, old.r10, old.r9,  old.r8,     old.rax,
				     old.rcx, old.rdx, old.rsi, old.rdi, old.eflags, old.rip };
	fresh.rip = stub;
	fresh.rbx = fresh.rsp = tracee->frame = old.rsp - RED_ZONE_BYTES - sizeof frame;
	fresh.orig_rax = UINT64_MAX;
	return CPU_FEATURE_ACTIVE(XSAVE) && hw_tracee_push(tracee, &frame, sizeof frame) &&
	       ptrace(PTRACE_SETREGS, tracee->tid, NULL, &fresh) == 0;
}

void hw_tracee_take_answer(const struct hw_tracee *tracee, uint64_t *result, uintptr_t *stack)
{
	struct user_regs_struct now = { 0 };

	ptrace(PTRACE_GETREGS, tracee->tid, NULL, &now);
	*result = now.r15;
	*stack = now.r12;
}
