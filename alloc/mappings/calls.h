/* alloc/mappings/calls.h: notes who has mapped a range. For any thread or handler; keeps errno. */
#pragma once
#include "alloc/mappings/owners.h"
#include "alloc/stack/walk.h"

/* `owned` has the range. The realm is HW_REALM_STACK or HW_REALM_ANONYMOUS: a census finds files.
 */
void hw_calls_note(struct hw_owned *owned, enum hw_realm realm, const struct hw_caller *caller);
