/* A gateway's tables of clients, and log lines that are batched and flushed. */
#include <string.h>

#include "set.h"

#define MAX_CLIENTS 65536
#define MAX_LINES 400

static void *clients[MAX_CLIENTS];
static size_t client_count;
static char *lines[MAX_LINES];
static size_t line_count;

static OWN_FRAME void register_client(size_t id)
{
	size_t size = 700 + id * 613 % 1300;

	free(clients[id]);
	clients[id] = touched(malloc(size), size);
}

static OWN_FRAME void log_access(void)
{
	size_t length = draw_count(60, 400);

	lines[line_count++] = memset(touched(malloc(length), length), 'l', length);
}

void gateway_open(double seconds, double table_mib)
{
	run_begin(seconds);
	for (size_t count = draw_mib(0.8 * table_mib, 1.2 * table_mib) / 1350;
	     client_count < count && client_count < MAX_CLIENTS; client_count++)
		register_client(client_count);
}

bool gateway_tick(void)
{
	for (size_t left = draw_count(0, 12); left && line_count < MAX_LINES; left--)
		log_access();
	if (line_count == MAX_LINES || draw_count(1, 40) == 1)
		while (line_count)
			free(lines[--line_count]);
	if (draw_count(1, 10) == 1)
		register_client(draw_count(0, client_count / 50));
	return run_tick();
}
