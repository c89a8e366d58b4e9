/*
 * tools/commands/serve/http.h: the server's loop. It has one thread, since it forks, and never
 * waits for a client or an analysis: a request that needs one is suspended.
 */
#pragma once
#include "tools/commands/serve/address.h"
#include "tools/commands/serve/catalogue.h"

/* Returns on SIGINT or SIGTERM. Prints the URL once it is ready for both. */
void hw_http_serve(const struct hw_listener *listener, struct hw_catalogue *catalogue);
