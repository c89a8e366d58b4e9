#include "tools/commands/serve/address.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/cli.h"

#define USUAL_HOST "127.0.0.1"
#define USUAL_PORT "9747"
#define SCHEME "http://"
#define DIGITS "0123456789"

/* Cuts HOST:PORT or [HOST]:PORT in place. The port is NULL if there is none. */
static char *split(char *text, char **port)
{
	char *bracket = *text == '[' ? strchr(text, ']') : NULL;
	char *colon = strchr(bracket ?: text, ':');
	bool has_port = colon && (bracket || !strchr(colon + 1, ':'));

	*port = has_port ? colon + 1 : NULL;
	if (has_port)
		*colon = '\0';
	if (!bracket || bracket[1])
		return text;
	*bracket = '\0';
	return text + 1;
}

static bool is_number(const char *text)
{
	return *text && !text[strspn(text, DIGITS)];
}

static struct addrinfo *resolve(const char *address)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
	bool has_scheme = strncasecmp(address, SCHEME, strlen(SCHEME)) == 0;
	char *copy = hw_format("%s", address + (has_scheme ? strlen(SCHEME) : 0)), *port = copy;
	struct addrinfo *found;

	if (*copy && copy[strlen(copy) - 1] == '/')
		copy[strlen(copy) - 1] = '\0';
	const char *host = is_number(copy) ? "" : split(copy, &port);
	if (port && (!is_number(port) || strtoul(port, NULL, 10) > UINT16_MAX))
		hw_die("--listen: \"%s\" has no port from 0 to 65535, as " USUAL_HOST ":" USUAL_PORT
		       " has",
		       address);
	if (!*host || strcasecmp(host, "localhost") == 0)
		host = USUAL_HOST;

	int error = getaddrinfo(host, port ?: USUAL_PORT, &hints, &found);
	if (error)
		hw_die("--listen: cannot use \"%s\": %s", address, gai_strerror(error));
	free(copy);
	return found;
}

static void describe(struct hw_listener *listener)
{
	struct sockaddr_storage bound = { .ss_family = AF_UNSPEC };
	socklen_t size = sizeof bound;
	char host[64] = "", port[8] = "";

	getsockname(listener->socket, (struct sockaddr *)&bound, &size);
	getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
		    NI_NUMERICHOST | NI_NUMERICSERV);
	listener->is_loopback = strstr(host, "127.") == host || strcmp(host, "::1") == 0 ||
				strstr(host, "::ffff:127.") == host;
	snprintf(listener->url, sizeof listener->url,
		 bound.ss_family == AF_INET6 ? SCHEME "[%s]:%s/" : SCHEME "%s:%s/", host, port);
}

struct hw_listener hw_listen(const char *address)
{
	address = address ?: USUAL_HOST ":" USUAL_PORT;

	struct addrinfo *found = resolve(address);
	struct hw_listener listener = {
		.socket = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)
	};
	if (listener.socket < 0 ||
	    setsockopt(listener.socket, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) != 0 ||
	    bind(listener.socket, found->ai_addr, found->ai_addrlen) != 0 ||
	    listen(listener.socket, SOMAXCONN) != 0)
		hw_die("cannot listen on %s: %s", address, strerror(errno));
	freeaddrinfo(found);
	describe(&listener);
	return listener;
}

bool hw_host_is_literal(const char *header)
{
	char *copy = hw_format("%s", header), *port;
	const char *host = split(copy, &port);
	struct in6_addr address;
	bool is_literal = strcasecmp(host, "localhost") == 0 ||
			  inet_pton(AF_INET, host, &address) == 1 ||
			  inet_pton(AF_INET6, host, &address) == 1;

	free(copy);
	return is_literal;
}
