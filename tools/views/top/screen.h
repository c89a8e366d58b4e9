/* tools/views/top/screen.h: puts what tools/views/text.h prints on a curses screen. */
#pragma once
#include "tools/views/text.h"

/* Lines that have been printed, and wait to be drawn. */
struct hw_sheet {
	struct hw_page page;
	char *text;
	size_t bytes;
};

/* False if the terminal is unknown, or cannot move its cursor. */
bool hw_screen_open(void);
void hw_screen_close(void);

void hw_sheet_open(struct hw_sheet *sheet);
int hw_sheet_lines(struct hw_sheet *sheet);
/* Draws up to `count` lines from `first` at `row`, cut at the screen's edge. Returns how many. */
int hw_sheet_draw(struct hw_sheet *sheet, int first, int count, int row);
void hw_sheet_close(struct hw_sheet *sheet);
