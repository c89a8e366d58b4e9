#include "tools/views/top/view.h"

#include <ctype.h>
#include <curses.h>
#include <string.h>
#include <sys/param.h>

#include "tools/views/top/panes.h"
#include "tools/views/top/screen.h"

#define ESCAPE 27
#define FAR 100000
/* The ledger gets half of the rows beyond these. */
#define FIXED_ROWS 12
#define MOST_LEDGER_ROWS 9

static json_t *sites_of(const struct hw_top_view *view)
{
	return hw_top_picture_sites(view->picture, view->order);
}

static json_t *selected_site(const struct hw_top_view *view)
{
	return json_array_get(sites_of(view), (size_t)view->selected);
}

/* Its line may change with its heaviest stack, so the name alone is the next best match. */
static int find_site(json_t *sites, json_t *site)
{
	int found = -1;

	for (size_t i = 0; site && i < json_array_size(sites); i++) {
		json_t *other = json_array_get(sites, i);

		if (!json_equal(json_object_get(other, "name"), json_object_get(site, "name")))
			continue;
		if (json_equal(json_object_get(other, "place"), json_object_get(site, "place")))
			return (int)i;
		found = found < 0 ? (int)i : found;
	}
	return found;
}

static void open_site(struct hw_top_view *view, json_t *site)
{
	json_incref(site);
	json_decref(view->opened);
	view->opened = site;
}

void hw_top_view_update(struct hw_top_view *view, json_t *picture)
{
	json_t *sites = hw_top_picture_sites(picture, view->order);
	bool is_open = view->pane == HW_PANE_STACK;
	/* At the top of the list, it is the list that is being watched. */
	int found = find_site(sites, is_open          ? view->opened
				     : view->selected ? selected_site(view)
						      : NULL);

	if (found >= 0)
		view->selected = found;
	json_decref(view->picture);
	view->picture = picture;
	if (found >= 0 && is_open)
		open_site(view, selected_site(view));
}

static int within(int value, int least, int most)
{
	return MAX(MIN(value, most), least);
}

static int rows_moved_by(const struct hw_top_view *view, int key)
{
	switch (key) {
	case KEY_DOWN:
	case 'j':
		return 1;
	case KEY_UP:
	case 'k':
		return -1;
	case KEY_NPAGE:
		return view->page_rows;
	case KEY_PPAGE:
		return -view->page_rows;
	case KEY_END:
		return FAR;
	case KEY_HOME:
		return -FAR;
	default:
		return 0;
	}
}

/* -1 for a key that chooses none. */
static int order_chosen_by(const struct hw_top_view *view, int key)
{
	for (int order = 0; order < HW_TOP_ORDERS; order++)
		if (key == *hw_top_order_names[order] || key == '1' + order)
			return order;
	if (view->pane == HW_PANE_SITES && (key == '\t' || key == KEY_RIGHT))
		return ((int)view->order + 1) % HW_TOP_ORDERS;
	if (view->pane == HW_PANE_SITES && (key == KEY_BTAB || key == KEY_LEFT))
		return ((int)view->order + HW_TOP_ORDERS - 1) % HW_TOP_ORDERS;
	return -1;
}

static void show(struct hw_top_view *view, enum hw_top_pane pane)
{
	view->pane = pane;
	view->first_line = 0;
}

bool hw_top_view_press(struct hw_top_view *view, int key)
{
	key = key >= 'A' && key <= 'Z' ? tolower(key) : key;
	int order = order_chosen_by(view, key), rows = rows_moved_by(view, key);
	bool enters = key == '\n' || key == '\r' || key == KEY_ENTER;

	if (order >= 0) {
		view->order = (enum hw_top_order)order;
		view->selected = 0;
		show(view, HW_PANE_SITES);
	} else if (rows && view->pane == HW_PANE_SITES) {
		view->selected =
			within(view->selected + rows, 0, (int)json_array_size(sites_of(view)) - 1);
	} else if (rows) {
		view->first_line = within(view->first_line + rows, 0, FAR);
	} else if (enters && view->pane == HW_PANE_SITES && selected_site(view)) {
		open_site(view, selected_site(view));
		show(view, HW_PANE_STACK);
	} else if (key == 'v' && view->pane != HW_PANE_FINDINGS) {
		show(view, HW_PANE_FINDINGS);
	} else if (enters || key == 'v' || key == ESCAPE || key == KEY_BACKSPACE ||
		   key == KEY_LEFT) {
		show(view, HW_PANE_SITES);
	} else if (key == ' ') {
		view->paused = !view->paused;
	} else if (key == ('L' & 0x1f)) {
		clearok(stdscr, true);
	}
	return key != 'q';
}

static void draw_sites(struct hw_top_view *view, int row, int end)
{
	int count = (int)json_array_size(sites_of(view));
	struct hw_sheet sheet;

	hw_sheet_open(&sheet);
	hw_top_print_overview(&sheet.page, view->picture,
			      MIN((LINES - FIXED_ROWS) / 2, MOST_LEDGER_ROWS));
	/* However small the screen, a heading and two sites stay on it. */
	row += hw_sheet_draw(&sheet, 0, end - row - 3, row);
	hw_sheet_close(&sheet);

	hw_sheet_open(&sheet);
	hw_top_print_sites(&sheet.page, view->picture, view->order);
	row += hw_sheet_draw(&sheet, 0, MIN(end - row, 1), row);
	view->page_rows = MAX(end - row, 1);
	view->selected = within(view->selected, 0, count - 1);
	view->first_site = within(within(view->first_site, 0, count - view->page_rows),
				  view->selected - view->page_rows + 1, view->selected);
	if (hw_sheet_draw(&sheet, 1 + view->first_site, end - row, row))
		mvchgat(row + view->selected - view->first_site, 0, -1, A_REVERSE, 0, NULL);
	hw_sheet_close(&sheet);
}

static void draw_details(struct hw_top_view *view, int row, int end)
{
	struct hw_sheet sheet;

	hw_sheet_open(&sheet);
	if (view->pane == HW_PANE_STACK)
		hw_top_print_stack(&sheet.page, view->opened);
	else
		hw_top_print_findings(&sheet.page, view->picture);
	view->page_rows = MAX(end - row, 1);
	view->first_line = within(view->first_line, 0, hw_sheet_lines(&sheet) - view->page_rows);
	hw_sheet_draw(&sheet, view->first_line, end - row, row);
	hw_sheet_close(&sheet);
}

static void print_key(struct hw_page *page, const char *key, const char *meaning)
{
	hw_print(page, HW_BOLD, "%s", key);
	hw_print(page, HW_FAINT, " %s  ", meaning);
}

static void print_footer(struct hw_page *page, const struct hw_top_view *view)
{
	if (view->paused || *view->notice)
		hw_print(page, HW_YELLOW, "%s\n",
			 view->paused ? "Paused; space goes on." : view->notice);
	print_key(page, "q", "quit");
	if (view->pane == HW_PANE_SITES) {
		for (int order = 0; order < HW_TOP_ORDERS; order++)
			print_key(page, (char[]){ *hw_top_order_names[order], 0 },
				  hw_top_order_names[order]);
		print_key(page, "Enter", "stack");
		print_key(page, "v", "verdict");
	} else {
		print_key(page, "Esc", "back");
		print_key(page, "Up Down", "scroll");
	}
	print_key(page, "Space", "pause");
	hw_print_newline(page);
}

void hw_top_view_draw(struct hw_top_view *view)
{
	struct hw_sheet sheet;

	erase();
	hw_sheet_open(&sheet);
	print_footer(&sheet.page, view);
	int end = MAX(LINES - hw_sheet_lines(&sheet), 0);
	hw_sheet_draw(&sheet, 0, LINES - end, end);
	hw_sheet_close(&sheet);

	if (view->picture) {
		hw_sheet_open(&sheet);
		hw_top_print_title(&sheet.page, view->picture);
		int row = hw_sheet_draw(&sheet, 0, end, 0);
		hw_sheet_close(&sheet);
		if (view->pane == HW_PANE_SITES)
			draw_sites(view, row, end);
		else
			draw_details(view, row + 1, end);
	}
	refresh();
}
