/* The parts of alloc/scan/halt.h that know the registers. */
#include "alloc/scan/halt.h"

#include <cpuid.h>
#include <string.h>

#include "arch/x86_64/leave.h"

#define XSAVE_HEADER_OFFSET 512

/* In assembly, since a compiler's frame would have slots that it never writes. */
__asm__(".pushsection .text\n"
	".globl hw_halt_aside\n"
	".hidden hw_halt_aside\n"
	".type hw_halt_aside, @function\n"
	"hw_halt_aside:\n"
	".cfi_startproc\n"
	".irp saved, %rbx, %rbp, %r12, %r13, %r14, %r15, $0\n"
	"push \\saved\n"
	".cfi_adjust_cfa_offset 8\n"
	".endr\n"
	"mov %rsp, %rsi\n"
	"call hw_halt_run_aside\n"
	"add $56, %rsp\n"
	".cfi_adjust_cfa_offset -56\n"
	"ret\n"
	".cfi_endproc\n"
	".size hw_halt_aside, . - hw_halt_aside\n"
	".popsection\n");

/* Only the parts that were saved. The rest of the room has whatever was on the stack. */
static void visit_vectors(const ucontext_t *context, hw_words_visitor *visit, void *visitor)
{
	/* The upper halves of ymm and of zmm, and zmm16 to zmm31. */
	static const unsigned parts[] = { 2, 6, 7 };
	static unsigned offsets[3], sizes[3];
	const char *saved = (const char *)context->uc_mcontext.fpregs;
	uint64_t features = hw_leave_saved_features(context), in_use = 0;
	unsigned unused;

	if (saved)
		visit(visitor, context->uc_mcontext.fpregs->_xmm,
		      sizeof context->uc_mcontext.fpregs->_xmm);
	if (saved && features)
		memcpy(&in_use, saved + XSAVE_HEADER_OFFSET, sizeof in_use);
	for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
		if (!((features & in_use) >> parts[i] & 1))
			continue;
		if (!sizes[i])
			__cpuid_count(0xd, parts[i], sizes[i], offsets[i], unused, unused);
		visit(visitor, saved + offsets[i], sizes[i]);
	}
}

void hw_halt_visit_registers(const struct hw_halted *thread, hw_words_visitor *visit, void *visitor)
{
	visit(visitor, thread->context->uc_mcontext.gregs, (REG_RIP + 1) * sizeof(greg_t));
	if (!thread->in_call)
		visit_vectors(thread->context, visit, visitor);
}
