#include "alloc/stack/walk.h"

#include <ucontext.h>

#include "alloc/stack/frames.h"
#include "alloc/stack/readable.h"

/* A jump of more than this is to another stack, or over a buffer that is not worth probing. */
#define NEAR_BYTES (64 * HW_PAGE_BYTES)

/*
 * Unwind tables can be wrong, and a coroutine's stack can end in a made-up return address, so no
 * page is read unasked. The thread remembers one run of good pages, and grows it as it goes.
 */
HW_SLOW bool admit(uintptr_t address)
{
	uintptr_t page = address & ~(HW_PAGE_BYTES - 1);
	uintptr_t low = hw_thread.readable_low, high = hw_thread.readable_high;

	if (address % sizeof(uintptr_t) != 0 || !hw_page_is_readable(page))
		return false;
	if (page < low && low - page <= NEAR_BYTES) {
		while (low > page + HW_PAGE_BYTES && hw_page_is_readable(low - 1))
			low -= HW_PAGE_BYTES;
	} else if (page > high && page - high <= NEAR_BYTES) {
		while (high < page && hw_page_is_readable(high))
			high += HW_PAGE_BYTES;
	}
	hw_thread.readable_low = page == high ? low : page;
	hw_thread.readable_high = page + HW_PAGE_BYTES == low ? high : page + HW_PAGE_BYTES;
	return true;
}

HW_INLINE bool peek(uintptr_t address, uintptr_t *value)
{
	if (HW_UNLIKELY(address < hw_thread.readable_low ||
			address > hw_thread.readable_high - sizeof *value) &&
	    !admit(address))
		return false;
	*value = *(const uintptr_t *)hw_pointer(address);
	return true;
}

HW_SLOW bool step_rare(struct hw_rule rule, struct hw_caller *at)
{
	if (rule.kind == HW_RULE_REALIGNED)
		return peek(at->bp + (uintptr_t)rule.offset, &at->sp) &&
		       peek(at->bp + (uintptr_t)rule.bp_offset, &at->bp) &&
		       peek(at->sp - 8, &at->ip);

	uintptr_t registers = at->sp + offsetof(ucontext_t, uc_mcontext.gregs);
	if (!peek(registers + 8 * REG_RIP, &at->ip) || !peek(registers + 8 * REG_RBP, &at->bp) ||
	    !peek(registers + 8 * REG_RSP, &at->sp))
		return false;
	at->ip |= HW_FRAME_INTERRUPTED;
	return true;
}

HW_INLINE bool step(struct hw_rule rule, struct hw_caller *at)
{
	if (HW_UNLIKELY(rule.kind != HW_RULE_SP && rule.kind != HW_RULE_BP)) {
		struct hw_caller moved =
			*at; /* a copy, so that the usual case stays in registers */

		if (rule.kind <= HW_RULE_END || !step_rare(rule, &moved))
			return false;
		*at = moved;
		return true;
	}

	uintptr_t sp = (rule.kind == HW_RULE_SP ? at->sp : at->bp) + (uintptr_t)rule.offset;
	if (HW_UNLIKELY(sp <= at->sp))
		return false;
	at->sp = sp;
	return peek(sp - 8, &at->ip) &&
	       (!rule.bp_offset || peek(sp + (uintptr_t)rule.bp_offset, &at->bp));
}

void hw_walk(const struct hw_caller *caller, struct hw_trace *trace)
{
	struct hw_caller at = *caller;
	uint32_t epoch = HW_LOAD(hw_frames_epoch), depth = 0;
	struct hw_frame *frame = hw_frames_find(at.ip, epoch);

	if (HW_UNLIKELY(!hw_thread.readable_high))
		admit(at.sp - 8);
	while (frame && depth < HW_MAX_DEPTH) {
		trace->frames[depth] = frame->id;
		depth += frame->id != 0;
		if (!step(frame->rule, &at))
			break;

		struct hw_frame *next = HW_LOAD(frame->usual_caller);
		if (HW_UNLIKELY(next->key != at.ip || HW_LOAD(next->epoch) != epoch)) {
			/* Set once, or threads with different callers would fight over the line. */
			bool unset = next == &hw_frames_none;

			next = hw_frames_find(at.ip, epoch);
			if (next && (unset || next == frame))
				HW_STORE(frame->usual_caller, next);
		}
		frame = next;
	}
	trace->depth = depth;
	trace->truncated = frame && frame->rule.kind != HW_RULE_END;
}
