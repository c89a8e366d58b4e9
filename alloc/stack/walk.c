#include "alloc/stack/walk.h"

#include <signal.h>
#include <ucontext.h>

#include "alloc/stack/frames.h"
#include "alloc/stack/readable.h"

/* A jump of more than this is to another stack, or over a buffer that is not worth probing. */
#define NEAR_BYTES (64 * HW_PAGE_BYTES)

uint32_t hw_unmapping_count;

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

static bool peek(uintptr_t address, uintptr_t *value)
{
	if ((address < hw_thread.readable_low ||
	     address > hw_thread.readable_high - sizeof *value) &&
	    !admit(address))
		return false;
	*value = *(const uintptr_t *)hw_pointer(address);
	return true;
}

/* `link` is the register that held a return address when a signal came; it serves one step. */
HW_SLOW bool step_with_care(struct hw_rule rule, struct hw_caller *at, uintptr_t *link)
{
	uintptr_t below = at->sp;

	if (rule.kind == HW_RULE_SIGNAL) {
		if (!peek(below + HW_CONTEXT_IP, &at->ip) ||
		    !peek(below + HW_CONTEXT_BP, &at->bp) ||
		    !peek(below + HW_CONTEXT_SP, &at->sp) ||
		    (HW_CONTEXT_LINK && !peek(below + HW_CONTEXT_LINK, link)))
			return false;
		at->ip |= HW_KEY_INTERRUPTED;
		return true;
	}
	if (rule.kind == HW_RULE_CHAIN) {
		at->sp = at->bp + 2 * sizeof at->bp;
		return at->bp && peek(at->bp + sizeof at->bp, &at->ip) && peek(at->bp, &at->bp);
	}
	if (rule.kind == HW_RULE_LINK) {
		bool is_known = at->ip & HW_KEY_INTERRUPTED;

		at->sp += (uintptr_t)rule.offset;
		at->ip = hw_code_address(*link);
		return is_known;
	}
	if (rule.kind == HW_RULE_REALIGNED) {
		if (!peek(at->bp + (uintptr_t)rule.offset, &at->sp) ||
		    !peek(at->bp + (uintptr_t)rule.bp_offset, &at->bp))
			return false;
	} else {
		at->sp = (rule.kind == HW_RULE_SP ? at->sp : at->bp) + (uintptr_t)rule.offset;
		if (at->sp <= below ||
		    (rule.bp_offset && !peek(at->sp + (uintptr_t)rule.bp_offset, &at->bp)))
			return false;
	}
	if (!peek(at->sp + (uintptr_t)rule.ip_offset, &at->ip))
		return false;
	at->ip = hw_code_address(at->ip);
	return true;
}

/* How far up from here the stack is known to be readable; 0 if here itself is not. */
HW_INLINE uintptr_t readable_top(uintptr_t sp)
{
	return sp - 8 >= hw_thread.readable_low ? hw_thread.readable_high : 0;
}

/* The usual frame lies between its sp and `top`, with all that its rule reads inside it. */
HW_INLINE bool step(const struct hw_rule *rule, struct hw_caller *at, uintptr_t *top,
		    uintptr_t *link)
{
	uintptr_t sp = (rule->kind == HW_RULE_SP ? at->sp : at->bp) + (uintptr_t)rule->offset;
	uintptr_t saved_bp = sp + (uintptr_t)rule->bp_offset,
		  saved_ip = sp + (uintptr_t)rule->ip_offset;

	if (HW_UNLIKELY((rule->kind != HW_RULE_SP && rule->kind != HW_RULE_BP) || sp > *top ||
			sp <= at->sp || saved_bp < at->sp || saved_ip < at->sp)) {
		struct hw_caller moved =
			*at; /* a copy, so that the usual case stays in registers */

		if (rule->kind <= HW_RULE_END || !step_with_care(*rule, &moved, link))
			return false;
		*at = moved;
		*top = readable_top(at->sp);
		return true;
	}
	at->sp = sp;
	at->ip = hw_code_address(*(const uintptr_t *)hw_pointer(saved_ip));
	if (rule->bp_offset)
		at->bp = *(const uintptr_t *)hw_pointer(saved_bp);
	return true;
}

HW_INLINE uint64_t digest_with(uint64_t digest, uint32_t frame)
{
	return (digest << 7 | digest >> 57) + frame * UINT64_C(0x9e3779b97f4a7c15);
}

HW_INLINE void walk(const struct hw_caller *caller, struct hw_trace *trace, uint32_t most)
{
	struct hw_caller at = *caller;
	uint32_t epoch = HW_LOAD(hw_frames_epoch), depth = 0;
	struct hw_frame *frame = hw_frames_find(at.ip, epoch);
	uint64_t digest = 0;
	uintptr_t link = 0;

	if (HW_UNLIKELY(readable_top(at.sp) < at.sp))
		admit(at.sp - 8);
	for (uintptr_t top = readable_top(at.sp); frame;) {
		if (frame->id) {
			if (HW_UNLIKELY(depth == most))
				break;
			trace->frames[depth++] = frame->id;
			digest = digest_with(digest, frame->id);
		}
		if (!step(&frame->rule, &at, &top, &link))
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
	trace->digest = digest;
	trace->last_bp = at.bp;
	trace->depth = depth;
	trace->truncated = frame && frame->rule.kind != HW_RULE_END &&
			   (frame->rule.kind != HW_RULE_CHAIN || at.bp);
}

HW_SLOW uintptr_t callers_return_address(void)
{
	struct hw_caller at = *HW_CALLER();
	const struct hw_frame *frame = hw_frames_find(at.ip, HW_LOAD(hw_frames_epoch));
	uintptr_t link = 0;

	return frame && frame->rule.kind > HW_RULE_END && step_with_care(frame->rule, &at, &link)
		       ? at.ip
		       : 0;
}

__attribute__((noinline)) bool hw_walk_works(void)
{
	return callers_return_address() == (uintptr_t)__builtin_return_address(0);
}

void hw_walk(const struct hw_caller *caller, struct hw_trace *trace)
{
	walk(caller, trace, HW_MAX_DEPTH);
}

void hw_walk_innermost(const struct hw_caller *caller, struct hw_trace *trace)
{
	walk(caller, trace, HW_INNERMOST_DEPTH);
}

bool hw_walk_peek(uintptr_t address, uintptr_t *value)
{
	return peek(address, value);
}

void hw_trace_cut(struct hw_trace *trace, uint32_t depth)
{
	trace->truncated |= depth < trace->depth;
	trace->depth = depth;
	trace->digest = 0;
	for (uint32_t i = 0; i < depth; i++)
		trace->digest = digest_with(trace->digest, trace->frames[i]);
}
