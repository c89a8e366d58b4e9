/* tools/views/top/view.h: what is on the screen, and what the keys do to it. */
#pragma once
#include "tools/commands/top/picture.h"

enum hw_top_pane {
	HW_PANE_SITES,
	HW_PANE_STACK,
	HW_PANE_FINDINGS
};

struct hw_top_view {
	json_t *picture; /* NULL until the first analysis ends */
	char notice[1024];
	bool paused;
	enum hw_top_order order;
	enum hw_top_pane pane;
	json_t *opened; /* the site whose stack is shown */
	int selected, first_site, first_line;
	int page_rows; /* of the list, as it was last drawn */
};

/* Takes the reference. The selection stays with its site. */
void hw_top_view_update(struct hw_top_view *view, json_t *picture);
/* False for a key that quits. */
bool hw_top_view_press(struct hw_top_view *view, int key);
void hw_top_view_draw(struct hw_top_view *view);
