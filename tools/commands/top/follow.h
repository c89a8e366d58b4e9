/* tools/commands/top/follow.h: keeps the screen up to date with a recording, until the user quits.
 */
#pragma once
#include "tools/views/top/view.h"

/* Takes an open screen, and closes it. Returns the exit status; dies if nothing could be read. */
int hw_top_follow(struct hw_query *query, enum hw_top_order order, double interval_seconds);
