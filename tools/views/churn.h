/* tools/views/churn.h: churn, for a person and for a program. The analysis has its profile. */
#pragma once
#include "stats/churn/churn.h"
#include "tools/views/json.h"

/* A lifetime with less of a group's bytes is not listed. */
#define HW_LEAST_LIFETIME_SHARE 0.005

json_t *hw_json_churn(const struct hw_analysis *analysis, enum hw_churn_grouping grouping,
		      size_t most);
void hw_print_churn(json_t *churn);
