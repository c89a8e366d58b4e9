/* tools/commands/serve/routes.h: what each URL answers. No part of a request is ever used as a
 * path. */
#pragma once
#include <microhttpd.h>

#include "tools/commands/serve/catalogue.h"

#define HW_PLAIN_TEXT "text/plain; charset=utf-8"

struct hw_request {
	const struct hw_catalogue *catalogue;
	struct MHD_Connection *connection;
	const char *url;
};

struct hw_answer {
	unsigned status;
	const char *type;
	char *body; /* the caller frees it */
	size_t size;
	/* If it is set, the body is what this writes, in a worker. Returns its problem, or "". */
	const char *(*job)(FILE *out, const struct hw_request *request);
};

bool hw_route_exists(const char *url);
/* From the catalogue as it stands. A job must be started before that changes. */
struct hw_answer hw_route(const struct hw_request *request);
/* One line of text. */
struct hw_answer hw_refusal(unsigned status, const char *reason);

void hw_index_write(FILE *out, const struct hw_catalogue *catalogue);
