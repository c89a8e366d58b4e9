/*
 * tools/recorder/keeping.h: which ended recordings stay.
 *
 * Only a file that says it was written for this output, under the name that it has, is ever swept
 * away. So a copy that someone has made is safe.
 */
#pragma once
#include "tools/recorder/store.h"

/* Clears a recording's name. A failure is moved aside. Returns 0 or a negative errno. */
int hw_keeping_retire(struct hw_store *store, const char *name, int file);
/* Removes ended files, the least telling first, until few enough remain and they fit. */
void hw_keeping_sweep(struct hw_store *store, uint64_t most_bytes);
