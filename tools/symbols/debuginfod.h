/*
 * tools/symbols/debuginfod.h: fetches files by build ID from the servers in DEBUGINFOD_URLS.
 *
 * It says when it waits, and gives up on servers that are silent. For a while after that, this
 * process and its workers look only in the cache.
 */
#pragma once
#include <stddef.h>
#include <stdint.h>

#define HW_DEBUGINFOD_URLS "DEBUGINFOD_URLS"

enum hw_fetched {
	HW_FETCH_DEBUG_FILE,
	HW_FETCH_BINARY
};

/* The file's path, which the caller frees; or NULL. Messages say that it is for `module`. */
char *hw_debuginfod_fetch(enum hw_fetched kind, const uint8_t *id, size_t id_bytes,
			  const char *module);
