#include "alloc/python/stacks.h"

#include <string.h>
#include <sys/param.h>

#include "alloc/python/interpreter.h"
#include "alloc/python/names.h"
#include "alloc/sampling/sampler.h"
#include "alloc/stack/frames.h"
#include "alloc/stack/named.h"
#include "alloc/stack/readable.h"

#define MOST_CALLS 48
#define CACHED_PLACES 8192
#define CACHED_PAGES 512
#define ID_BITS 24
#define TEXT_BYTES 512

/* The same in every version. */
#define OBJECT_TYPE 8
#define OBJECT_LENGTH 16
#define STRING_STATE 32
#define STRING_IS_COMPACT 0x20
#define STRING_IS_ASCII 0x40
#define FRAME_BYTES 112
#define CODE_BYTES 136
#define FIRST_SHIM_OWNER 3
#define REFERENCE_TAGS 3

/* A frame's id, beneath the high bits of its place's hash. */
static uint64_t places[CACHED_PLACES];

/* Pages that were readable, each with hw_unmapping_count as it was then. */
static uint64_t readable_pages[CACHED_PAGES];

struct cursor {
	uintptr_t frame;
	unsigned calls;
	bool is_in_live_frame;
};

/*
 * Asking the kernel about every page would be most of a sample's cost. But glibc may have unmapped
 * one unseen, so an earlier answer serves only for what a live frame points to.
 */
static bool can_read_page(const struct cursor *cursor, uintptr_t address)
{
	uint64_t *known = &readable_pages[address / HW_PAGE_BYTES % CACHED_PAGES],
		 entry = (uint64_t)HW_LOAD(hw_unmapping_count) << 36 | address >> 12;

	if ((address >= hw_thread.readable_low && address < hw_thread.readable_high) ||
	    (cursor->is_in_live_frame && HW_LOAD(*known) == entry))
		return true;
	if (!hw_page_is_readable(address))
		return false;
	HW_STORE(*known, entry);
	return true;
}

static bool can_read(const struct cursor *cursor, uintptr_t start, size_t bytes)
{
	if (start < HW_PAGE_BYTES || start >= HW_TOP_ADDRESS - bytes ||
	    start % sizeof(uintptr_t) != 0)
		return false;
	for (uintptr_t page = start & -HW_PAGE_BYTES; page < start + bytes; page += HW_PAGE_BYTES)
		if (!can_read_page(cursor, page))
			return false;
	return true;
}

static uintptr_t word_at(uintptr_t address)
{
	return *(const uintptr_t *)hw_pointer(address);
}

static uint8_t byte_at(uintptr_t address)
{
	return *(const uint8_t *)hw_pointer(address);
}

static char *put_utf8(char *to, uint32_t point)
{
	unsigned more = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;

	/* A byte of a path that was no UTF-8. */
	if (point >= 0xdc80 && point <= 0xdcff)
		more = 0;
	*to++ = (char)(more ? 0xff80u >> more | point >> 6 * more : point);
	while (more-- > 0)
		*to++ = (char)(0x80 | (point >> 6 * more & 0x3f));
	return to;
}

static bool read_string(struct cursor *cursor, uintptr_t string, char text[TEXT_BYTES])
{
	if (!can_read(cursor, string, STRING_STATE + 1) ||
	    word_at(string + OBJECT_TYPE) != (uintptr_t)PyUnicode_Type)
		return false;

	uint8_t state = byte_at(string + STRING_STATE);
	size_t width = state >> 2 & 7, length = MIN(word_at(string + OBJECT_LENGTH), TEXT_BYTES);
	uintptr_t start = string + (state & STRING_IS_ASCII ? hw_python.layout->ascii_text
							    : hw_python.layout->other_text);
	char *to = text;
	if (!(state & STRING_IS_COMPACT) || width > 4 || !can_read(cursor, start, length * width))
		return false;
	for (size_t i = 0; i < length && to < text + TEXT_BYTES - 5; i++) {
		uint32_t point = 0;

		memcpy(&point, hw_pointer(start + i * width), width);
		to = put_utf8(to, point);
	}
	*to = '\0';
	return true;
}

/* Apart, so that a place that is known needs no stack for text. */
HW_SLOW uint32_t learn(struct cursor *cursor, uintptr_t code, int offset)
{
	char function[TEXT_BYTES], file[TEXT_BYTES];

	if (!read_string(cursor, word_at(code + hw_python.layout->name), function) ||
	    !read_string(cursor, word_at(code + hw_python.layout->file), file))
		return 0;

	/* An instruction may have no line, and the interpreter's own bytecode has none at all. */
	int line = PyCode_Addr2Line(hw_pointer(code), offset);
	line = line > 0 ? line : PyCode_Addr2Line(hw_pointer(code), -1);
	return line > 0 ? hw_python_frame(function, file, (uint32_t)line) : 0;
}

/* Into the bytecode, or -1. */
static int offset_of(uintptr_t frame, uintptr_t code)
{
	const struct hw_python_layout *layout = hw_python.layout;
	uintptr_t instruction = word_at(frame + layout->instruction),
		  offset = instruction - code - layout->bytecode;

	if (layout->instruction_bytes)
		return (int)instruction < 0
			       ? -1
			       : (int)((uint32_t)instruction * layout->instruction_bytes);
	return offset / 2 < word_at(code + OBJECT_LENGTH) ? (int)offset : -1;
}

/* 0 for a frame that runs no code. */
static uint32_t id_of(struct cursor *cursor, uintptr_t frame)
{
	const struct hw_python_layout *layout = hw_python.layout;
	uintptr_t code = word_at(frame + layout->code) & ~(uintptr_t)REFERENCE_TAGS;

	cursor->is_in_live_frame = can_read(cursor, code, CODE_BYTES) &&
				   (uint32_t)word_at(code) != 0 &&
				   word_at(code + OBJECT_TYPE) == (uintptr_t)PyCode_Type;
	if (!cursor->is_in_live_frame)
		return 0;

	/* Other code may come to have its address, but hardly with its strings too. */
	int offset = offset_of(frame, code);
	const uintptr_t words[] = { code, word_at(code + OBJECT_LENGTH),
				    word_at(code + layout->name), word_at(code + layout->file),
				    (uintptr_t)offset };
	uint64_t hash = 0;
	for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
		hash = (hash ^ words[i]) * UINT64_C(0x9e3779b97f4a7c15);
		hash ^= hash >> 32;
	}

	uint64_t *place = &places[hash % CACHED_PLACES], known = HW_LOAD(*place);
	if ((known ^ hash) >> ID_BITS == 0)
		return known % (1 << ID_BITS);

	uint32_t id = learn(cursor, code, offset);
	HW_STORE(*place, hash >> ID_BITS << ID_BITS | id % (1 << ID_BITS));
	return id;
}

static void add(struct hw_trace *trace, uint32_t id)
{
	if (id && trace->depth < HW_MAX_DEPTH)
		trace->frames[trace->depth++] = id;
}

/* Adds the frames that one call of the interpreter's C function runs. */
static void take_run(struct cursor *cursor, struct hw_trace *trace)
{
	const struct hw_python_layout *layout = hw_python.layout;

	for (bool is_last = false; !is_last && cursor->frame;) {
		uintptr_t frame = cursor->frame;

		trace->truncated =
			cursor->calls++ == MOST_CALLS || !can_read(cursor, frame, FRAME_BYTES);
		cursor->frame = trace->truncated ? 0 : word_at(frame + layout->previous);
		if (trace->truncated ||
		    (layout->owner && byte_at(frame + layout->owner) >= FIRST_SHIM_OWNER))
			return;
		add(trace, id_of(cursor, frame));
		is_last = layout->entry_flag ? byte_at(frame + layout->entry_flag) : !layout->owner;
	}
}

static uintptr_t innermost_frame(struct cursor *cursor)
{
	const struct hw_python_layout *layout = hw_python.layout;
	/* By then the states of daemon threads have been freed. */
	uintptr_t thread =
		hw_python.is_finalizing() ? 0 : (uintptr_t)PyGILState_GetThisThreadState();
	uintptr_t frame = thread ? word_at(thread + layout->thread_frame) : 0;

	if (layout->c_frame_frame < 0)
		return frame;
	frame += (uintptr_t)layout->c_frame_frame;
	return can_read(cursor, frame, sizeof frame) ? word_at(frame) : 0;
}

static uintptr_t address_of(uint32_t frame)
{
	return hw_frames_at(frame)->key & ~HW_KEY_INTERRUPTED;
}

static bool is_interpreters(uintptr_t address)
{
	return address >= hw_python.start && address < hw_python.end;
}

void hw_python_rename(struct hw_trace *trace, unsigned door)
{
	struct cursor cursor = { .calls = 0 };
	struct hw_trace merged;
	uint32_t within_interpreter = 0;

	cursor.frame = innermost_frame(&cursor);
	merged.depth = 0;
	/* A mapping keeps the call that made it, by which the interpreter's own are told. */
	if (door & HW_DOOR_MAPPED && trace->depth > 0 &&
	    is_interpreters(address_of(*trace->frames))) {
		if (door & HW_DOOR_ANONYMOUS)
			return;
		add(&merged, *trace->frames);
	}
	for (uint32_t i = 0; i < trace->depth && cursor.frame; i++) {
		uintptr_t address = address_of(trace->frames[i]);

		if (!is_interpreters(address)) {
			add(&merged, trace->frames[i]);
			continue;
		}
		if (address > hw_python.eval_start && address <= hw_python.eval_end)
			take_run(&cursor, &merged);
		within_interpreter = merged.depth;
	}
	/* The compiler may have split that function, or the native stack was cut short. */
	if (cursor.frame && within_interpreter > 0)
		merged.depth = within_interpreter;
	while (cursor.frame)
		take_run(&cursor, &merged);
	if (cursor.calls == 0 || merged.depth == 0)
		return;
	trace->depth = merged.depth;
	trace->truncated = merged.truncated;
	memcpy(trace->frames, merged.frames, merged.depth * sizeof *merged.frames);
	hw_trace_seal(trace);
}
