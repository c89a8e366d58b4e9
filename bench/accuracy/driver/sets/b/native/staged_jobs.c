/* A job reads records, turns each into a smaller summary, and writes those out. Another follows. */
#include <math.h>

#include "set.h"

struct item {
	struct item *next;
};

static struct stage {
	struct item *items;
	size_t count;
} records, summaries;

static void push(struct stage *stage, struct item *item)
{
	item->next = stage->items;
	stage->items = item;
	stage->count++;
}

static void shrink_to(struct stage *stage, size_t count)
{
	for (; stage->count > count; stage->count--) {
		struct item *item = stage->items;

		stage->items = item->next;
		free(item);
	}
}

static OWN_FRAME void read_record(void)
{
	size_t size = draw_count(2200, 3800);

	push(&records, touched(malloc(size), size));
}

static OWN_FRAME void summarise(void)
{
	push(&summaries, touched(malloc(1000), 1000));
}

static size_t tent(double height, double phase, double rise, double top, double end)
{
	return (size_t)(height *
			fmax(0, fmin((phase - rise) / (top - rise), (end - phase) / (end - top))));
}

void play_staged_jobs(void)
{
	double jobs = (double)draw_count(3, 4) + 0.5, job = -1, size = 0;

	gateway_open(draw_real(13, 19), 10);
	while (gateway_tick()) {
		double started, phase = modf(run_progress() * jobs, &started);

		if (started > job) {
			job = started;
			size = draw_real(12e3, 20e3);
		}

		size_t unread = tent(size, phase, 0, 0.5, 0.75);
		size_t unwritten = tent(size, phase, 0.5, 0.75, 0.95);

		while (records.count < unread)
			read_record();
		shrink_to(&records, unread);
		while (summaries.count < unwritten)
			summarise();
		shrink_to(&summaries, unwritten);
	}
}
