/* Allocates below generated code, which is in no module and is unmapped afterwards. */
#include "tests/safety/hosts/host.h"

#include <sys/mman.h>

#ifdef __aarch64__
static const unsigned call_first_argument[] = {
	0xa9bf7bfd, /* stp x29, x30, [sp, #-16]! */
	0xd280021d, /* mov x29, #0x10 */
	0xd63f0000, /* blr x0 */
	0xa8c17bfd, /* ldp x29, x30, [sp], #16 */
	0xd65f03c0, /* ret */
};
#else
static const unsigned char call_first_argument[] = {
	0x55,                         /* push %rbp */
	0xbd, 0x10, 0x00, 0x00, 0x00, /* mov $0x10, %ebp */
	0xff, 0xd7,                   /* call *%rdi */
	0x5d,                         /* pop %rbp */
	0xc3,                         /* ret */
};
#endif

static void call_from_generated_code(void (*body)(void))
{
	size_t size = sizeof call_first_argument;
	void *code = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	CHECK(code != MAP_FAILED);
	memcpy(code, call_first_argument, size);
	__builtin___clear_cache(code, (char *)code + size);
	skip_unless(mprotect(code, size, PROT_EXEC) == 0);
	((void (*)(void (*)(void)))code)(body);
	CHECK(munmap(code, size) == 0);
}

static void allocate(void)
{
	churn(200);
}

int main(void)
{
	for (int i = 0; i < 50; i++)
		call_from_generated_code(allocate);
	call_from_generated_code(leave_landmark);
}
