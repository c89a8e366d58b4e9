#include "tools/views/top/screen.h"

#include <curses.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "tools/cli.h"

#define ESCAPE_WAIT_MS 50

static SCREEN *screen;
static bool coloured;

bool hw_screen_open(void)
{
	screen = newterm(NULL, stdout, stdin);
	if (!screen)
		return false;
	if (!tigetstr("cup")) {
		hw_screen_close();
		return false;
	}
	cbreak();
	noecho();
	nodelay(stdscr, true);
	keypad(stdscr, true);
	set_escdelay(ESCAPE_WAIT_MS);
	curs_set(0);
	coloured = hw_page_on(stdout).colour && has_colors() && start_color() == OK &&
		   use_default_colors() == OK;
	for (short colour = COLOR_RED; coloured && colour <= COLOR_WHITE; colour++)
		init_pair(colour, colour, -1);
	return true;
}

void hw_screen_close(void)
{
	endwin();
	delscreen(screen);
}

void hw_sheet_open(struct hw_sheet *sheet)
{
	sheet->page = hw_page_on(stdout);
	sheet->page.out = hw_need(open_memstream(&sheet->text, &sheet->bytes));
	sheet->page.width = COLS;
	sheet->page.colour = true;
}

int hw_sheet_lines(struct hw_sheet *sheet)
{
	int count = 0;

	fflush(sheet->page.out);
	for (const char *at = sheet->text; (at = strchr(at, '\n')); at++)
		count++;
	return count;
}

/* Users' text has lost its control characters, so an escape is a style that the page wrote. */
static const char *take_style(const char *escape)
{
	char *at = (char *)escape + 1;

	do {
		long code = strtol(at + 1, &at, 10);

		if (code == 0)
			attrset(A_NORMAL);
		else if (code < 30)
			attron(code == 1 ? A_BOLD : A_DIM);
		else if (coloured)
			attron(COLOR_PAIR(code - 30));
	} while (*at == ';');
	return at + (*at == 'm');
}

static void draw_line(const char *line, const char *end, int row)
{
	move(row, 0);
	for (int column = 0; line < end;) {
		if (*line == '\033') {
			line = take_style(line);
			continue;
		}
		unsigned code;
		line += hw_text_decode(line, &code) ?: 1;
		wchar_t letter = wcwidth((wchar_t)code) < 0 ? L'?' : (wchar_t)code;
		column += wcwidth(letter);
		if (column > COLS)
			break;
		addnwstr(&letter, 1);
	}
	attrset(A_NORMAL);
}

int hw_sheet_draw(struct hw_sheet *sheet, int first, int count, int row)
{
	int drawn = 0;

	fflush(sheet->page.out);
	for (const char *line = sheet->text, *end;
	     drawn < count && row + drawn < LINES && (end = strchr(line, '\n')); line = end + 1)
		if (first-- <= 0)
			draw_line(line, end, row + drawn++);
	return drawn;
}

void hw_sheet_close(struct hw_sheet *sheet)
{
	fclose(sheet->page.out);
	free(sheet->text);
}
