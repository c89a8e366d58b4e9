/* tools/views/site_text.h: a site as text, drawn from its JSON. */
#pragma once
#include "tools/views/json.h"
#include "tools/views/text.h"

/* Its function, or else its module and offset. */
struct hw_name hw_frame_name(json_t *call);
/* Its name, place and callers, to the end of the line. */
void hw_print_site_of(struct hw_page *page, json_t *site);
void hw_print_stack(struct hw_page *page, json_t *site, int indent);
/* The first few of a list, each with its `bytes`, under one label, and with its own frame. */
void hw_print_weighed_site(struct hw_page *page, const char *label, const char *amount,
			   json_t *site);
void hw_print_sites(struct hw_page *page, const char *label, json_t *sites, size_t most);
