/* tools/words/churn.h: churn, in words. */
#pragma once
#include "stats/churn/churn.h"
#include "tools/words/words.h"

extern const char *const hw_lifetime_names[HW_LIFETIMES];

struct hw_churn_words {
	char name[400], advice[HW_LINE_BYTES];
};

struct hw_churn_words hw_churn_group_in_words(const struct hw_recording *recording,
					      const struct hw_churn *churn,
					      const struct hw_churn_group *group);
/* Adds the lines that head the table. */
void hw_churn_tell(struct hw_lines *lines, const struct hw_churn *churn,
		   const struct hw_profile *profile);
