/*
 * tools/views/markdown/markdown.h: writes Markdown from templates and the report's document.
 *
 * In a template, {PATH:FORM} stands for what is at that path of a value. template.c lists the
 * forms. With no form it is a sentence. Whatever the document holds, Markdown shows it as text.
 */
#pragma once
#include "tools/views/json.h"

struct hw_markdown {
	FILE *out;
	json_t *seconds; /* the times of the points of every curve */
};

void hw_markdown_fill(struct hw_markdown *md, json_t *value, const char *template);
/*
 * Fills `item` with each of a list's first `most` elements. The other parts are written as they
 * are, and an empty list gives nothing.
 */
void hw_markdown_join(struct hw_markdown *md, json_t *list, size_t most, const char *lead,
		      const char *item, const char *between, const char *end);
/* The same with a line for each, and an empty line after: a list, or a table. */
void hw_markdown_rows(struct hw_markdown *md, json_t *list, size_t most, const char *lead,
		      const char *row);
void hw_markdown_sentences(struct hw_markdown *md, json_t *list, const char *bullet);

/* The parts of the report that have a file of their own. */
void hw_markdown_verdict(struct hw_markdown *md, json_t *recording);
/* Writes nothing for one recording alone. */
void hw_markdown_comparison(struct hw_markdown *md, json_t *document);
