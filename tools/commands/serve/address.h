/* tools/commands/serve/address.h: where the server listens, and which names for it a request may
 * use. */
#pragma once
#include <stdbool.h>

struct hw_listener {
	int socket;
	bool is_loopback;
	char url[128]; /* with the port that was really bound */
};

/* HOST:PORT, [IPV6]:PORT, HOST, or a port on 127.0.0.1. Port 0 is any free one. NULL is the usual.
 * Dies if it cannot listen. */
struct hw_listener hw_listen(const char *address);

/*
 * Whether a Host header is one that no web page can have had resolved to this machine: localhost,
 * or an address.
 */
bool hw_host_is_literal(const char *header);
