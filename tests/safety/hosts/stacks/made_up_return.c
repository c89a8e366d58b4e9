/* A coroutine's first frame has a made-up return address, and a guard page right above it. A walk
 * that believes the address reads from the guard. */
#include "tests/safety/hosts/stacks/guarded_stack.h"

/* Enters `body` on another stack, as if called from `return_address`, with rbp in the guard. */
void call_on_stack(void (*body)(void), char *stack_top, const void *return_address);
/* Goes back to the caller of `call_on_stack`. */
void go_back(void);
/* Addresses in code that never runs, whose unwind tables put the caller's frame in the guard. */
extern const char in_large_frame[], in_rbp_frame[];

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
