/* alloc/isolation/chosen.h: the function that `run --isolate` chose. May change errno. */
#pragma once
#include "alloc/stack/walk.h"

/* From the environment, once. False if there is none. */
bool hw_chosen_read(void);
bool hw_chosen_is_on_stack(const struct hw_caller *caller);
