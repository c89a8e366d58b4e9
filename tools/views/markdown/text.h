/* tools/views/markdown/text.h: writes names and sentences so that Markdown shows them as text. */
#pragma once
#include "tools/views/json.h"

/* What stands between two backticks stays code. NULL is no text. */
void hw_markdown_sentence(FILE *out, const char *text);
/* A list of sentences, each after `bullet`, and an empty line. */
void hw_markdown_list(FILE *out, const char *bullet, json_t *sentences);
/* As code. It may stand in a table. */
void hw_markdown_name(FILE *out, const char *name);
/* A frame's or a site's function and place. */
void hw_markdown_frame(FILE *out, json_t *frame);
void hw_markdown_command(FILE *out, const char *command);
/* Ends a row of a table with `count` cells, which are the project's own words and figures. */
void hw_markdown_cells(FILE *out, const char *const *cells, size_t count);

#define HW_MARKDOWN_CELLS(out, ...)                                                                \
	hw_markdown_cells(out, (const char *const[]){ __VA_ARGS__ },                               \
			  sizeof((const char *const[]){ __VA_ARGS__ }) / sizeof(char *))
