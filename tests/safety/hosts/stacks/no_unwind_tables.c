/* Allocates below a frame that has no unwind table, and junk for a frame pointer. */
#include "tests/safety/hosts/host.h"

void call_without_tables(void (*body)(void));

__asm__(".pushsection .text\n"
	"call_without_tables:\n"
#ifdef __aarch64__
	"	stp x29, x30, [sp, #-16]!\n"
	"	mov x29, #0x10\n"
	"	blr x0\n"
	"	ldp x29, x30, [sp], #16\n"
#else
	"	push %rbp\n"
	"	mov $0x10, %ebp\n"
	"	push %rbp; push %rbp\n"
	"	call *%rdi\n"
	"	add $16, %rsp\n"
	"	pop %rbp\n"
#endif
	"	ret\n"
	".popsection\n");

static void allocate(void)
{
	churn(5000);
	leave_landmark();
}

int main(void)
{
	call_without_tables(allocate);
}
