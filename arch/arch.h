/*
 * arch/arch.h: all that depends on the processor. Each has a folder here, which defines:
 *
 * HW_ARCH_NAME, HW_ELF_MACHINE, HW_AUDIT_ARCH, HW_LOADER   its names, and glibc's loader for it
 * HW_PAGE_BYTES, HW_MOST_PAGE_BYTES    the kernel's page, and a constant that it cannot exceed
 * HW_ADDRESS_BITS                      of the addresses that a process gets unless it asks for more
 * HW_IS_ADDRESS_RELOCATION(type)       whether the loader puts a symbol's address in the slot
 * HW_COPY_RELOCATION                   the type by which it copies a library's variable there
 * HW_CFI_BP, HW_CFI_SP, HW_CFI_IP      DWARF's numbers; the last is the return address's column
 * HW_CALLERS_SP()                      the caller's sp, as it will be after the return
 * HW_SIGRETURN_CODE                    the instructions that a signal's handler returns to
 * HW_CONTEXT_IP, _SP, _BP, _LINK       where the registers then lie, from sp; the last may be 0
 * HW_POLL_NOW(file)                    the raw system call, for one pollfd and with no wait
 * HW_ENTRY_POINT                       attributes for the function that a process starts in
 * HW_CAN_SCAN                          whether alloc/scan/ is built
 * hw_code_address(word)                a saved return address, less any signature
 * hw_relax()                           for a loop that spins
 */
#pragma once
#include <stddef.h>
#include <stdint.h>

#ifdef __aarch64__
#include "arch/aarch64/arch.h"
#else
#include "arch/x86_64/arch.h"
#endif

#define HW_TOP_ADDRESS (UINT64_C(1) << HW_ADDRESS_BITS)

/* swapcontext would do, at three more system calls. */
__attribute__((visibility("hidden"))) void hw_call_on_stack(void (*function)(void), char *top);
