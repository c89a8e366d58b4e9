/* tools/recorder/image.h: an ELF object in another process. `memory` is its /proc/PID/mem. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct hw_loaded {
	uintptr_t bias, dynamic;
	char name[64]; /* its file's base name; "" for the program */
};

bool hw_image_peek(int memory, uintptr_t address, void *to, size_t bytes);
/* Empty if it cannot be read. */
void hw_image_text(int memory, uintptr_t address, char *text, size_t most);
/* The address of what the object defines under this name, or 0. `bytes` may be NULL. */
uintptr_t hw_image_symbol(int memory, const struct hw_loaded *object, const char *name,
			  uint64_t *bytes);
/* The segment of this type that has these flags, of an object whose header is at its bias. */
bool hw_image_segment(int memory, uintptr_t bias, uint32_t type, uint32_t flags, uintptr_t *start,
		      uintptr_t *end);
