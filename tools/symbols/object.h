/* tools/symbols/object.h: finds the very build of a module that was recorded, and its symbol table.
 */
#pragma once
#include <elfutils/libdwfl.h>

#include "stats/format/encoder.h"

struct hw_elf_symbol {
	uint64_t start, bytes;
	const char *name;
};

struct hw_object {
	Dwfl *session;
	Dwfl_Module *module;           /* NULL if that build is not to be found */
	struct hw_elf_symbol *symbols; /* by address */
	size_t symbol_count;
};

/* `directories` ends with NULL. */
void hw_object_open(struct hw_object *object, const struct hw_module_identity *identity,
		    const char *const *directories);
/* Whichever build is there. */
void hw_object_open_file(struct hw_object *object, const char *path);
void hw_object_close(struct hw_object *object);
/* For a module that was not found: says whether its file is gone, or is another build. */
void hw_object_warn_missing(const struct hw_module_identity *identity);
/* The symbol that covers an address in the file, or NULL: never merely the nearest. */
const char *hw_object_symbol_at(const struct hw_object *object, uint64_t address);
/* In hexadecimal. */
void hw_build_id_text(const struct hw_module_identity *identity,
		      char text[2 * HW_MAX_BUILD_ID_BYTES + 1]);
