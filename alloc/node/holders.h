/*
 * alloc/node/holders.h: what holds a JavaScript heap's bytes, from a snapshot of V8's.
 *
 * Only the names of variables and constructors leave it: never a string or a property's key.
 */
#pragma once
#include "alloc/node/engine.h"

/* Stops the heap's thread for as long as it takes, and writes the largest chains to the journal. */
void hw_holders_scan(void *env);
