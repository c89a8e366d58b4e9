/* tools/views/text.h: printing for a person. Names from a recording pass through here as plain
 * text. */
#pragma once
#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

enum hw_style {
	HW_PLAIN,
	HW_BOLD,
	HW_FAINT,
	HW_RED,
	HW_YELLOW,
	HW_GREEN,
	HW_CYAN
};

struct hw_page {
	FILE *out;
	int width, column;
	bool colour, unicode;
};

struct hw_page hw_page_on(FILE *out);
enum hw_style hw_style_of_cause(const char *cause);
/* Replaces control characters, and bytes that are not UTF-8, by question marks. */
void hw_text_make_safe(char *text);
/* The length of the UTF-8 character that `text` begins with, and its code; 0 if it is malformed. */
size_t hw_text_decode(const char *text, unsigned *code);

/* The format may begin with newlines, and end with one. */
void hw_print(struct hw_page *page, enum hw_style style, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
/* Wraps at the page's width, with later lines indented, and ends the line. */
void hw_print_wrapped(struct hw_page *page, int indent, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
void hw_print_newline(struct hw_page *page);
void hw_print_up_to(struct hw_page *page, int column);
/* Begins a line with a word in the margin. */
#define HW_LABEL_COLUMNS 7
void hw_print_label(struct hw_page *page, const char *label);
/* The first few of a list of sentences. Each is wrapped, and the first has the label. */
void hw_print_lines(struct hw_page *page, const char *label, json_t *lines, size_t most);
/* Ends a table that --top has cut short. */
void hw_print_more(struct hw_page *page, int indent, size_t count, size_t shown);
/* A label and wrapped text; nothing if the text is empty. */
void hw_print_paragraph(struct hw_page *page, const char *label, const char *text);
/* A bar of `share` of `cells`. */
void hw_print_bar(struct hw_page *page, enum hw_style style, double share, int cells);
/* One row, counted from the bottom, of a chart with a solid part. Heights are from 0 to 1. */
void hw_print_chart_row(struct hw_page *page, const double *heights, const double *solid,
			int columns, int row, int rows);

/* Adds `lead` and then a word, quoted for a shell, to a text on the heap, which may be NULL. */
void hw_extend_quoted(char **line, const char *lead, const char *word);
