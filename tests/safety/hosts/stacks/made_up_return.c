/* A coroutine's first frame has a made-up return address, and a guard page right above it. A walk
 * that believes the address reads from the guard. */
#include "tests/safety/hosts/stacks/guarded_stack.h"

/* Enters `body` on another stack, as if called from `return_address`, with rbp in the guard. */
void call_on_stack(void (*body)(void), char *stack_top, const void *return_address);
/* Goes back to the caller of `call_on_stack`. */
void go_back(void);
/* Addresses in code that never runs, whose unwind tables put the caller's frame in the guard. */
extern const char in_large_frame[], in_rbp_frame[];

#ifdef __aarch64__
__asm__(".pushsection .text\n"
	".local saved_sp\n"
	".comm saved_sp, 8, 8\n"
	"call_on_stack:\n"
	"	.irp pair, \"x19, x20\", \"x21, x22\", \"x23, x24\", \"x25, x26\", \"x27, x28\", "
	"\"x29, x30\"\n"
	"	stp \\pair, [sp, #-16]!\n"
	"	.endr\n"
	"	mov x9, sp; adrp x10, saved_sp; str x9, [x10, :lo12:saved_sp]\n"
	"	mov sp, x1\n"
	"	add x29, x1, #64\n"
	"	mov x30, x2\n"
	"	br x0\n"
	"go_back:\n"
	"	adrp x10, saved_sp; ldr x9, [x10, :lo12:saved_sp]; mov sp, x9\n"
	"	.irp pair, \"x29, x30\", \"x27, x28\", \"x25, x26\", \"x23, x24\", \"x21, x22\", "
	"\"x19, x20\"\n"
	"	ldp \\pair, [sp], #16\n"
	"	.endr\n"
	"	ret\n"
	"	.cfi_startproc\n"
	"	.cfi_def_cfa_offset 256\n"
	"	.cfi_offset x30, -8\n"
	"	nop\n"
	"in_large_frame:\n"
	"	udf #0\n"
	"	.cfi_def_cfa x29, 16\n"
	"	.cfi_offset x29, -16\n"
	"	nop\n"
	"in_rbp_frame:\n"
	"	udf #0\n"
	"	.cfi_endproc\n"
	".popsection\n");
#else
__asm__(".pushsection .text\n"
	".local saved_rsp\n"
	".comm saved_rsp, 8, 8\n"
	"call_on_stack:\n"
	"	push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15\n"
	"	mov %rsp, saved_rsp(%rip)\n"
	"	mov %rsi, %rsp\n"
	"	lea 64(%rsi), %rbp\n"
	"	push %rdx\n"
	"	jmp *%rdi\n"
	"go_back:\n"
	"	mov saved_rsp(%rip), %rsp\n"
	"	pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx\n"
	"	ret\n"
	"	.cfi_startproc\n"
	"	.cfi_def_cfa_offset 256\n"
	"	nop\n"
	"in_large_frame:\n"
	"	ud2\n"
	"	.cfi_def_cfa %rbp, 16\n"
	"	.cfi_offset %rbp, -16\n"
	"	nop\n"
	"in_rbp_frame:\n"
	"	ud2\n"
	"	.cfi_endproc\n"
	".popsection\n");
#endif

static size_t runs_left;

static NOINLINE void allocate(void)
{
	churn(5000);
	if (--runs_left == 0)
		leave_landmark();
	go_back();
}

int main(void)
{
	char *stack = map_guarded_stack();
	const void *return_addresses[] = { NULL, stack, "data", in_rbp_frame, in_large_frame };

	runs_left = COUNT(return_addresses);
	for (size_t i = 0; i < COUNT(return_addresses); i++)
		call_on_stack(allocate, stack + STACK_BYTES, return_addresses[i]);
}
