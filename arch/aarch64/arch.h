/* arch/aarch64/arch.h: see arch/arch.h. */
#pragma once
#include <stdint.h>
#include <unistd.h>

#define HW_ARCH_NAME "ARM64"
#define HW_ELF_MACHINE EM_AARCH64
#define HW_AUDIT_ARCH AUDIT_ARCH_AARCH64
#define HW_LOADER "/lib/ld-linux-aarch64.so.1"

/* A kernel is built for pages of 4, 16 or 64 KiB. */
#define HW_PAGE_BYTES ((uintptr_t)getpagesize())
#define HW_MOST_PAGE_BYTES 65536
#define HW_ADDRESS_BITS 48

#define HW_IS_ADDRESS_RELOCATION(type)                                                             \
	((type) == R_AARCH64_JUMP_SLOT || (type) == R_AARCH64_GLOB_DAT || (type) == R_AARCH64_ABS64)
#define HW_COPY_RELOCATION R_AARCH64_COPY

#define HW_CFI_BP 29
#define HW_CFI_SP 31
#define HW_CFI_IP 30
#define HW_CALLERS_SP() ((uintptr_t)__builtin_dwarf_cfa())

/* mov x8, #SYS_rt_sigreturn; svc #0 */
#define HW_SIGRETURN_CODE "\x68\x11\x80\xd2\x01\x00\x00\xd4"
#define HW_CONTEXT_IP (sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.pc))
#define HW_CONTEXT_SP (sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.sp))
#define HW_CONTEXT_BP (sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.regs[29]))
#define HW_CONTEXT_LINK (sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.regs[30]))

#define HW_POLL_NOW(file) syscall(SYS_ppoll, file, 1, &(struct timespec){ 0, 0 }, NULL, 0)
#define HW_ENTRY_POINT __attribute__((noreturn, used))
/* A signal that cuts a system call short takes its first argument away, so it cannot be hidden. */
#define HW_CAN_SCAN 0

static inline uintptr_t hw_code_address(uintptr_t word)
{
	register uintptr_t link __asm__("x30") = word;

	/* xpaclri, which does nothing on a processor that signs no address. */
	__asm__("hint #7" : "+r"(link));
	return link;
}

static inline void hw_relax(void)
{
	__asm__ volatile("isb");
}
