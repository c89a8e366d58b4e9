#include "arch/x86_64/leave.h"

#include <signal.h>
#include <string.h>

/* Where the kernel describes the saved state: arch/x86/include/uapi/asm/sigcontext.h. */
#define DESCRIPTION_OFFSET 464
#define STACK_DISARMS_ITSELF (1u << 31) /* SS_AUTODISARM */

/* In the order of a context, and then of iretq. */
struct exit_frame {
	greg_t registers[REG_RCX + 1];
	greg_t rip, cs, flags, rsp, ss;
};

HW_HIDDEN __attribute__((noreturn)) void hw_leave_through(const struct exit_frame *frame,
							  const sigset_t *mask, uint64_t features,
							  const void *saved_state);
extern HW_HIDDEN const char hw_leave_through_end[];
__asm__(".pushsection .text\n"
	".globl hw_leave_through, hw_leave_through_end\n"
	".hidden hw_leave_through, hw_leave_through_end\n"
	".type hw_leave_through, @function\n"
	"hw_leave_through:\n"
	".cfi_startproc\n"
	".cfi_undefined %rip\n"
	"mov %edx, %eax\n"
	"shr $32, %rdx\n"
	"xrstor64 (%rcx)\n"
	"mov %rdi, %rsp\n"
	/* rt_sigprocmask(SIG_SETMASK, mask, NULL, 8) */
	"mov $14, %eax\n"
	"mov $2, %edi\n"
	"xor %edx, %edx\n"
	"mov $8, %r10d\n"
	"syscall\n"
	"pop %r8; pop %r9; pop %r10; pop %r11; pop %r12; pop %r13; pop %r14; pop %r15\n"
	"pop %rdi; pop %rsi; pop %rbp; pop %rbx; pop %rdx; pop %rax; pop %rcx\n"
	"iretq\n"
	"hw_leave_through_end:\n"
	".cfi_endproc\n"
	".size hw_leave_through, . - hw_leave_through\n"
	".popsection\n");

uint64_t hw_leave_saved_features(const ucontext_t *context)
{
	struct _fpx_sw_bytes description;

	if (!context->uc_mcontext.fpregs)
		return 0;
	memcpy(&description, (const char *)context->uc_mcontext.fpregs + DESCRIPTION_OFFSET,
	       sizeof description);
	return description.magic1 == FP_XSTATE_MAGIC1 ? description.xstate_bv : 0;
}

bool hw_leave_is_possible(const ucontext_t *context)
{
	uint64_t shadow_stack = 0;

	/* It does nothing where there is none. */
	__asm__ volatile("rdsspq %0" : "+r"(shadow_stack));
	return !shadow_stack && hw_leave_saved_features(context) &&
	       !((unsigned)context->uc_stack.ss_flags & STACK_DISARMS_ITSELF);
}

bool hw_leave_was_under_way(const ucontext_t *context)
{
	uintptr_t pc = (uintptr_t)context->uc_mcontext.gregs[REG_RIP];

	return pc >= (uintptr_t)hw_leave_through && pc < (uintptr_t)hw_leave_through_end;
}

void hw_leave(const ucontext_t *context)
{
	const greg_t *registers = context->uc_mcontext.gregs;
	struct exit_frame frame = { .rip = registers[REG_RIP],
				    .flags = registers[REG_EFL],
				    .rsp = registers[REG_RSP] };

	memcpy(frame.registers, registers, sizeof frame.registers);
	__asm__("mov %%cs, %0; mov %%ss, %1" : "=r"(frame.cs), "=r"(frame.ss));
	hw_leave_through(&frame, &context->uc_sigmask, hw_leave_saved_features(context),
			 context->uc_mcontext.fpregs);
}
