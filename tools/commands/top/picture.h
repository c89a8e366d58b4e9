/*
 * tools/commands/top/picture.h: all that `top` shows of a recording at one moment, as JSON, so that
 * it can be made in another process. docs/reference/json.md lists its fields.
 */
#pragma once
#include <jansson.h>

#include "tools/query.h"

enum hw_top_order {
	HW_TOP_LIVE,
	HW_TOP_GROWTH,
	HW_TOP_PINNED,
	HW_TOP_CHURN,
	HW_TOP_ORDERS
};

extern const char *const hw_top_order_names[HW_TOP_ORDERS];

/* Lists the query's `top` sites in each order. Dies on bad input. */
json_t *hw_top_picture_take(const struct hw_query *query);
json_t *hw_top_picture_sites(json_t *picture, enum hw_top_order order);
