/*
 * alloc/python/interpreter.h: what is used of CPython, and where each version keeps its frames.
 *
 * The references are weak, so the library loads into any program and needs no header of Python's.
 */
#pragma once
#include "alloc/base/base.h"

struct py_allocator {
	void *context;
	void *(*malloc)(void *context, size_t size);
	void *(*calloc)(void *context, size_t count, size_t size);
	void *(*realloc)(void *context, void *block, size_t size);
	void (*free)(void *context, void *block);
};

struct py_arena_allocator {
	void *context;
	void *(*map)(void *context, size_t size);
	void (*unmap)(void *context, void *start, size_t size);
};

enum py_domain {
	PY_DOMAIN_RAW,
	PY_DOMAIN_MEMORY,
	PY_DOMAIN_OBJECTS
};

/* None of these allocates, counts a reference, or needs the GIL. */
HW_WEAK void PyMem_GetAllocator(enum py_domain domain, struct py_allocator *allocator);
HW_WEAK void PyMem_SetAllocator(enum py_domain domain, struct py_allocator *allocator);
HW_WEAK void PyObject_GetArenaAllocator(struct py_arena_allocator *allocator);
HW_WEAK void PyObject_SetArenaAllocator(struct py_arena_allocator *allocator);
HW_WEAK const char *Py_GetVersion(void);
HW_WEAK void *PyGILState_GetThisThreadState(void);
HW_WEAK int PyGILState_Check(void);
HW_WEAK void *PyInterpreterState_Main(void);
HW_WEAK int PyCode_Addr2Line(const void *code, int offset);
HW_WEAK extern char PyCode_Type[], PyUnicode_Type[];

/* Offsets in bytes, from each version's headers. */
struct hw_python_layout {
	uint8_t thread_frame;
	int8_t c_frame_frame; /* if it is not -1, the thread points to a C frame, which has this */
	uint8_t previous, code;
	uint8_t instruction;
	uint8_t instruction_bytes; /* the unit of that number; 0 where it is a pointer */
	/* Frames that one call of the C function runs end at one that has the flag, or at a shim.
	 */
	uint8_t entry_flag, owner;
	uint8_t name, file, bytecode;
	uint8_t ascii_text, other_text; /* in a compact string */
	uint16_t arena_kib;
	uint16_t collecting; /* in an interpreter's state */
};

struct hw_python {
	const struct hw_python_layout *layout;
	int (*is_finalizing)(void);
	uintptr_t start, end;           /* of the object that the interpreter is in */
	uintptr_t eval_start, eval_end; /* of the function that runs bytecode */
};

extern HW_HIDDEN struct hw_python hw_python;

/* Fills that in. Returns NULL, or why this interpreter cannot be read. */
const char *hw_python_inspect(void);
