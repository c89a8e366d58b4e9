/* stats/wrappers.h: tells an allocation wrapper by how it behaves. */
#pragma once
#include "stats/attribution.h"

/* What was allocated through a function on behalf of one of the calls to it. */
struct hw_caller_profile {
	uint32_t function_id;
	unsigned least_class, most_class;
	struct hw_bucket_history total;
};

/*
 * A wrapper leaves to its callers what size its blocks are, or how long they live. How much of
 * that must be seen depends on what its signature allows. `innermost` tells that it calls the
 * allocator itself, or through well-known wrappers only.
 */
bool hw_behaves_as_wrapper(enum hw_wrapper_hint wrapper_hint, bool innermost,
			   const struct hw_caller_profile *callers, size_t count);
