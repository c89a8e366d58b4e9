/*
 * alloc/scan/halt.h: the host's side of a pause: a thread shows its registers, and waits.
 *
 * The signal is the one that glibc keeps for setuid. A program can neither block it, wait for it
 * nor handle it through libc, so it reaches threads that block every signal.
 */
#pragma once
#include <signal.h>

#include "alloc/scan/restart.h"

#define HW_HALT_SIGNAL 33
#define HW_HALT_SIGNAL_BIT (UINT64_C(1) << (HW_HALT_SIGNAL - 1))
#define HW_MOST_THREADS 32768
#define HW_RED_ZONE_BYTES 128

/* As the kernel has it. glibc's sigaction refuses our signal. */
struct hw_signal_action {
	void (*handler)(int, siginfo_t *, void *);
	unsigned long flags;
	void (*restorer)(void);
	uint64_t mask;
};

/* On the stack of a thread that has halted. */
struct hw_halted {
	uintptr_t thread_pointer;
	uintptr_t sp;              /* nothing beneath this is in use */
	bool on_signal_stack;      /* so that sp says nothing about its usual one */
	bool in_call;              /* a system call, across which no vector holds a pointer */
	stack_t signal_stack;      /* which has the registers of this pause, or of an earlier one */
	const ucontext_t *context; /* NULL if its registers are on its stack */
};

struct hw_halt_slot {
	int tid;
	bool ended, spared;
	bool stuck;   /* asleep in the allocator, perhaps for a lock that a halted thread has */
	bool watched; /* spared, but seen from outside as `sleeper` for as long as it sleeps */
	struct hw_halted sleeper;
	uint64_t switch_count; /* off a CPU, as of `looked_ns` */
	int64_t looked_ns;
	struct hw_system_call call;
	uintptr_t answer; /* read it through the functions below */
};

/* For the thread that scans. The slots are never unmapped, since a handler may run late. NULL on
 * failure. */
struct hw_halt_slot *hw_halt_begin(void);
/* Returns 0 or a negative errno. */
int hw_halt_ask(struct hw_halt_slot *slot);
/* NULL until it has halted. */
const struct hw_halted *hw_halt_answer(const struct hw_halt_slot *slot);
/* The same, or what is seen of one that is watched. */
const struct hw_halted *hw_halt_view(const struct hw_halt_slot *slot);
/* For one that has a context: those of its registers that may hold pointers. */
typedef void hw_words_visitor(void *visitor, const void *words, size_t bytes);
void hw_halt_visit_registers(const struct hw_halted *thread, hw_words_visitor *visit,
			     void *visitor);
/* It was in the allocator, and must be asked again. */
bool hw_halt_was_put_off(const struct hw_halt_slot *slot);
/* Also for a child of fork. */
void hw_halt_end(void);

/*
 * Calls `work` such that a scan meanwhile sees the caller's registers and frames, and none of the
 * stale words in the frames beneath. `work` must hold no pointer of the host's, and no lock that a
 * scan needs.
 */
HW_HIDDEN int hw_halt_aside(int (*work)(void));
