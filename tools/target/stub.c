#include "tools/target/stub.h"

#include <stddef.h>
#include <sys/syscall.h>

#define QUOTED(text) #text
#define NUMBER(macro) "$" QUOTED(macro)

_Static_assert(offsetof(struct hw_stub_frame, find_errno) == 16 &&
		       offsetof(struct hw_stub_frame, function) == 48 &&
		       offsetof(struct hw_stub_frame, r15) == 72,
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
	"	ret " NUMBER(HW_RED_ZONE_BYTES) "\n"
	"hw_stub_end:\n"
	".popsection\n");
/* clang-format on */
