/*
 * reported [fixed]: a service with something for each part of a report. It fragments its sessions,
 * leaks its journal unless it is fixed, and parses in passing. Some of its names are markup.
 */
#include "alloc/heapwhy.h"
#include "tests/product/hosts/host.h"

#define SESSIONS 100000
#define TICKS 100
#define MARKUP "</script><img src=x onerror=alert(1)>"

static void *sessions[SESSIONS], *volatile journal, *volatile held;

static APART void session_new(size_t index)
{
	sessions[index] = FILLED(300);
}

static APART void parse_request(void)
{
	free(FILLED(2000));
}

static APART void journal_append(void)
{
	void **entry = FILLED(1000);

	*entry = journal;
	journal = entry;
}

static void hold_under_markup(void);

int main(int argc, char **argv)
{
	(void)argv;
	hold_under_markup();
	for (size_t i = 0; i < SESSIONS; i++)
		session_new(i);
	for (int tick = 0; tick < TICKS; tick++) {
		if (tick == TICKS / 2) {
			heapwhy_mark("expire");
			for (size_t i = 0; i < SESSIONS; i++) {
				free(i % 16 ? sessions[i] : NULL);
				sessions[i] = i % 16 ? NULL : sessions[i];
			}
		}
		if (tick == 3 * TICKS / 4)
			heapwhy_mark(MARKUP);
		heapwhy_label(MARKUP);
		for (int request = 0; request < 500; request++) {
			parse_request();
			if (argc == 1)
				journal_append();
		}
		heapwhy_label(NULL);
		heapwhy_count_operations(500);
		usleep(25000);
	}
	return 0;
}

#line 1 "</script><img src=x onerror=alert(1)>|`*b*`.c"
static APART void hold_under_markup(void)
{
	held = FILLED(2 * MIB);
}
