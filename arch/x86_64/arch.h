/* arch/x86_64/arch.h: see arch/arch.h. */
#pragma once
#include <stdint.h>

#define HW_ARCH_NAME "x86-64"
#define HW_ELF_MACHINE EM_X86_64
#define HW_AUDIT_ARCH AUDIT_ARCH_X86_64
#define HW_LOADER "/lib64/ld-linux-x86-64.so.2"

/* The processor has no other size of base page. */
#define HW_PAGE_BYTES ((uintptr_t)4096)
#define HW_MOST_PAGE_BYTES 4096
#define HW_ADDRESS_BITS 47

#define HW_IS_ADDRESS_RELOCATION(type)                                                             \
	((type) == R_X86_64_JUMP_SLOT || (type) == R_X86_64_GLOB_DAT || (type) == R_X86_64_64)
#define HW_COPY_RELOCATION R_X86_64_COPY

#define HW_CFI_BP 6
#define HW_CFI_SP 7
#define HW_CFI_IP 16
#define HW_CALLERS_SP() ((uintptr_t)__builtin_frame_address(0) + 16)

/* mov $SYS_rt_sigreturn, %rax; syscall */
#define HW_SIGRETURN_CODE "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05"
#define HW_CONTEXT_IP offsetof(ucontext_t, uc_mcontext.gregs[REG_RIP])
#define HW_CONTEXT_SP offsetof(ucontext_t, uc_mcontext.gregs[REG_RSP])
#define HW_CONTEXT_BP offsetof(ucontext_t, uc_mcontext.gregs[REG_RBP])
#define HW_CONTEXT_LINK 0

#define HW_POLL_NOW(file) syscall(SYS_poll, file, 1, 0)
#define HW_ENTRY_POINT __attribute__((force_align_arg_pointer, noreturn, used))
#define HW_CAN_SCAN 1

static inline uintptr_t hw_code_address(uintptr_t word)
{
	return word;
}

static inline void hw_relax(void)
{
	__builtin_ia32_pause();
}
