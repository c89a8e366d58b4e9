/*
 * tools/target/stub.h: the code that a borrowed thread runs, on x86-64.
 *
 * It blocks signals, moves to a stack of its own, and takes the loader's lock. It then makes the
 * calls that its tracer writes into the frame, and puts everything back. It needs no tracer for
 * that, so the thread comes to no harm if the tracer is killed.
 */
#pragma once
#include <stdint.h>

/* The lowest part of its stack is for the calls' arguments. */
#define HW_STUB_STACK_BYTES 0x40000
#define HW_RED_ZONE_BYTES 128

/* It lies beneath the thread's red zone, and the thread's sp and rbx point at it. */
struct hw_stub_frame {
	uint64_t blocked, mask;
	uint64_t find_errno, try_lock, unlock, lock;
	uint64_t function, arguments[2]; /* with no function, it ends */
	uint64_t r15, r14, r13, r12, rbp, rbx, r11, r10, r9, r8, rax, rcx, rdx, rsi, rdi, flags, ip;
};

/*
 * Each label follows a system call. At `asked` the last call's result is in r15, and the lowest
 * address of its stack in r12. At `done` only the frame's registers are left to load.
 */
extern const char hw_stub[], hw_stub_masked[], hw_stub_asked[], hw_stub_done[], hw_stub_end[];
