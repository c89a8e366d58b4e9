/* tools/words/remainders.h: why a table's rows do not add up to their part of RSS. */
#pragma once
#include "stats/profile.h"
#include "tools/words/words.h"

/* Each is empty if they nearly do. */
struct hw_sentence hw_remainder_of_sites(const struct hw_profile *profile);
struct hw_sentence hw_remainder_of_mappings(const struct hw_profile *profile);
/* As the last, for a table that has room for only some of them. */
struct hw_sentence hw_remainder_of_some_mappings(const struct hw_profile *profile,
						 double shown_bytes);
struct hw_sentence hw_remainder_of_bins(const struct hw_profile *profile);
