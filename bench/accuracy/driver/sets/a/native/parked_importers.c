/* Threads each import a feed, free it and park. The busy main thread never purges their arenas. */
#include "set.h"

struct line {
	struct line *next;
};

static OWN_FRAME void read_line(struct line **lines, size_t size)
{
	struct line *line = touched(malloc(size), size);

	line->next = *lines;
	*lines = line;
}

static void import_feed(void *unused)
{
	double start = draw_real(0.15, 0.3);
	struct line *lines = NULL;

	(void)unused;
	while (run_progress() < start)
		run_tick();
	for (size_t left = draw_count(4500, 7000); left; left--)
		read_line(&lines, draw_count(1000, 6000));
	while (lines) {
		struct line *line = lines;

		lines = line->next;
		free(line);
	}
	workers_park();
}

void play_parked_importers(void)
{
	shop_open(draw_real(12, 18), 10);
	workers_start(3, import_feed, NULL);
	while (shop_tick())
		;
	workers_join();
}
