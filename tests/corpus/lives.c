/* The programs of the corpus, whose curves mislead. Usage: lives NAME. With no name, lists them. */
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TICKS 800
#define FOREVER TICKS
#define MIB (1 << 20)
/* Neither inlined nor merged with its twins. */
#define APART __attribute__((noipa)) /* NOLINT(clang-diagnostic-unknown-attributes) */

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define SITE(name)                                                                                 \
	APART static void *name(size_t bytes)                                                      \
	{                                                                                          \
		return memset(malloc(bytes), 1, bytes);                                            \
	}
SITE(suspect)
SITE(bystander)
SITE(request)

APART static char *grow(char *text, size_t bytes)
{
	return realloc(text, bytes) ?: text;
}

static void *due[TICKS + 1];
static int tick;

static int below(int bound)
{
	return (int)(random() % bound);
}

static void hold(void *block, int ticks)
{
	int end = tick + ticks < TICKS ? tick + ticks : TICKS;

	*(void **)block = due[end];
	due[end] = block;
}

static void make(void *(*site)(size_t), double count, size_t bytes, int ticks)
{
	for (int left = (int)(count + below(1000) / 1000.0); left > 0; left--)
		hold(site(bytes), ticks);
}

static void serve(double count)
{
	for (int left = (int)count; left > 0; left--)
		hold(request(64 + (size_t)below(2000)), 1 + below(10));
}

static double load(void)
{
	return 1 - 0.75 * cos(tick / 45.0);
}

static void leak_squeezes_cache(void)
{
	for (int i = 0; tick == 0 && i < 40000; i++)
		hold(bystander(1000), 1 + i / 50);
	make(suspect, 50, 1000, FOREVER);
	serve(20);
}

static void leak_then_idle(void)
{
	make(suspect, tick < 450 ? 50 : 0, 1000, FOREVER);
	serve(tick < 450 ? 20 : 0);
	make(bystander, tick < 450 ? 20 : 0, 1000, 70);
}

static void leak_under_waves(void)
{
	for (int i = 0; i < 200 * load(); i++)
		hold(suspect(4000), below(50) ? 1 + below(60) : FOREVER);
}

static void leak_begins_late(void)
{
	make(suspect, tick > 600 ? 100 : 0, 1000, FOREVER);
	serve(20);
}

static void leak_in_a_full_cache(void)
{
	for (int i = 0; i < 200; i++)
		hold(suspect(1000), below(12) ? 200 : FOREVER);
	serve(20);
}

static void leak_in_a_table_that_turns_over(void)
{
	static void *table[60000];

	for (int i = 0; i < (tick ? 300 + tick / 20 : 60000); i++) {
		void **entry = &table[tick ? below(60000) : i];

		if (below(100))
			free(*entry);
		*entry = suspect(1000);
	}
}

static void leak_as_load_falls(void)
{
	make(suspect, 100 * exp(-tick / 300.0), 1000, FOREVER);
	serve(400 * exp(-tick / 300.0));
}

static void leak_as_load_drops(void)
{
	make(suspect, tick < 450 ? 80 : 12, 1000, FOREVER);
	serve(tick < 450 ? 30 : 4.5);
}

static void leak_after_a_slow_start(void)
{
	make(bystander, tick < 160 ? 400 : 0, 1000, FOREVER);
	make(suspect, tick < 160 ? 0 : 12, 1000, FOREVER);
	serve(tick < 160 ? 0 : 40);
}

static void leak_at_each_reload(void)
{
	make(bystander, tick % 100 ? 0 : 20000, 1000, 101);
	make(suspect, tick % 100 ? 0 : 3000, 1000, FOREVER);
	serve(20);
}

static void leak_in_bursts(void)
{
	make(suspect, tick % 200 < 50 ? 100 : 0, 1000, FOREVER);
	serve(20);
}

static void backlog(void)
{
	make(suspect, 200, 1000, 1 + tick / 4);
}

/* Three come for each two that are served, and both end with the load. */
static void backlog_then_idle(void)
{
	make(suspect, tick < 400 ? 200 : 0, 1000, 3 * tick < 2 * 400 ? 1 + tick / 2 : FOREVER);
}

static void backlog_under_waves(void)
{
	make(suspect, 200 * load(), 1000, 1 + tick / 3);
	serve(20);
}

static void growing_buffer(void)
{
	static char *text;
	static size_t length, capacity = MIB;

	if (!text || length + 60000 > capacity)
		text = grow(text, capacity *= 2);
	memset(text + length, 1, 60000);
	length += 60000;
	serve(20);
}

static void entries_that_grow(void)
{
	static struct {
		void *text;
		size_t length, capacity;
	} entries[500];

	for (int i = 0; i < 200; i++) {
		int at = below(500);

		entries[at].length += 200;
		if (entries[at].length > entries[at].capacity) {
			free(entries[at].text);
			entries[at].text =
				suspect(entries[at].capacity = entries[at].length * 3 / 2);
		}
	}
}

static void runaway(void)
{
	make(bystander, tick > 150 && tick < 350, 120000, FOREVER);
	make(suspect, tick > 720 ? 100 : 0, 10000, FOREVER);
	serve(20);
	if (tick == TICKS - 1)
		raise(SIGKILL);
}

static void cache_that_expires(void)
{
	make(suspect, 80, 1000, 550);
	serve(20);
}

static void cache_that_expires_as_load_rises(void)
{
	make(suspect, 10 + tick / 8.0, 2000, 190);
	serve(5 + tick / 16.0);
}

/* Only new entries push out old ones, so the last stay. */
static void cache_then_idle(void)
{
	make(suspect, tick < 590 ? 50 : 0, 1000, tick + 280 < 590 ? 280 : FOREVER);
	serve(tick < 590 ? 20 : 5);
}

static void cache_that_evicts_at_random(void)
{
	for (int i = 0; i < 250; i++)
		hold(suspect(1000), 1 + (int)(-160 * log((1 + below(100000)) / 1e5)));
	serve(20);
}

static void cache_of_hot_keys(void)
{
	make(suspect, 200 * exp(-tick / 220.0), 1000, FOREVER);
	serve(200);
}

static void long_lives_as_load_rises(void)
{
	make(suspect, 20 + tick / 4.0, 1000, 340);
}

static void cache_with_stray_frees(void)
{
	make(suspect, tick < 400 && tick % 4 == 0, MIB, FOREVER);
	make(bystander, tick == 200 ? 20 : 0, MIB / 8, 5);
}

static void cache_under_waves(void)
{
	make(suspect, tick < 400 ? 100 : 0, 1000, FOREVER);
	make(suspect, 100 * load(), 1000, 40);
}

static void cache_that_is_enlarged(void)
{
	make(suspect, 150, 1000, tick < 230 ? 110 : 220);
	serve(20);
}

static void cache_that_fills_as_load_rises(void)
{
	static void *slots[30000];
	static int next;

	for (int i = 0; i < (tick < 300 ? 60 : 400); i++, next = (next + 1) % 30000) {
		free(slots[next]);
		slots[next] = suspect(1000);
	}
}

static void records_replaced(void)
{
	static void *records[40000];

	for (int i = 0; tick == 0 && i < 40000; i++)
		records[i] = bystander(1000);
	for (int i = 0; i < 30; i++) {
		void **record = &records[below(40000)];

		free(*record);
		*record = suspect(1000);
	}
}

static void work_list_that_drains(void)
{
	for (int i = 0; tick == 0 && i < 40000; i++)
		hold(suspect(1000), 1 + i / 40);
	serve(200);
}

static void slow_start_and_rest(void)
{
	make(suspect, tick < 220 ? 20 : 0, 1000, FOREVER);
	serve(tick < 220 ? 50 : 0);
}

static void loaded_before_the_work(void)
{
	make(suspect, tick < 300 ? 150 : 0, 1000, FOREVER);
	serve(tick < 300 ? 0 : 40);
}

static void loaded_at_first_use(void)
{
	make(suspect, tick == 300 ? 30000 : 0, 1000, FOREVER);
	serve(20);
}

static void loaded_and_then_asleep(void)
{
	make(suspect, tick < 300 ? 150 : 0, 1000, FOREVER);
}

static void rising_load(void)
{
	for (int i = 0; i < 40 + tick / 2; i++)
		hold(suspect(4000), 1 + below(50));
}

static void rising_load_of_long_lives(void)
{
	make(suspect, 20 + tick / 3.0, 2000, 100);
}

static void load_steps_up(void)
{
	make(suspect, tick < 450 ? 20 : 300, 4000, 30);
}

static void backlog_that_drains(void)
{
	make(suspect, 200, 1000, 1 + (tick < 300 ? tick : tick < 600 ? 600 - tick : 0));
	serve(20);
}

static void brief_peaks(void)
{
	make(bystander, tick ? 0 : 1500, 16000, FOREVER);
	if (tick % 200 == 100)
		free(suspect(150 * MIB));
	serve(20);
}

static void peaks_after_a_larger_start(void)
{
	if (tick == 10)
		free(bystander(60 * MIB));
	if (tick % 200 == 150)
		free(suspect(40 * MIB));
	serve(20);
}

static void leak_of_tiny_blocks(void)
{
	for (int i = 0; i < 150; i++)
		suspect(7);
	make(request, 20, 200, 1);
}

static void mass_deletion(void)
{
	for (int i = 0; tick < 60 && i < 10000; i++)
		hold(suspect(100), below(2) ? FOREVER : 300 - tick);
	serve(20);
}

static void survivors(void)
{
	for (int i = 0; tick < 60 && i < 10000; i++)
		hold(i % 16 ? bystander(100) : suspect(100), i % 16 ? 300 - tick : FOREVER);
	serve(20);
}

/* Each wave leaves gaps between the blocks that last until the next, which fills them again. */
static void waves_that_refill_their_gaps(void)
{
	int phase = tick % 200;

	for (int i = 0; phase < 60 && i < 1000; i++)
		hold(suspect(1000), i % 4 ? 130 - phase : 200);
	serve(20);
}

/* The last survivors come with a mass deletion, beside which the other frees are few. */
static void survivors_then_a_purge(void)
{
	make(suspect, tick < 400 ? 100 : 0, 200, FOREVER);
	make(bystander, tick < 396 ? 4000 : 0, 48, 395 - tick + 1);
	make(request, 4, 4000, 1);
}

static void dirty_and_idle(void)
{
	make(bystander, tick == 100 ? 60000 : 0, 1000, 20);
}

static void dirty_and_decaying(void)
{
	make(bystander, tick == 5 ? 60000 : 0, 1000, 50);
	serve(200);
}

static void steady(void)
{
	make(bystander, tick < 40 ? 1000 : 0, 1000, FOREVER);
	make(suspect, 100, 1000, 30);
	serve(20);
}

static const struct {
	const char *name;
	void (*step)(void);
} lives[] = {
#define LIFE(name)                                                                                 \
	{                                                                                          \
#name, name                                                                        \
	}
	LIFE(leak_squeezes_cache),
	LIFE(leak_then_idle),
	LIFE(leak_under_waves),
	LIFE(leak_begins_late),
	LIFE(leak_in_a_full_cache),
	LIFE(leak_in_a_table_that_turns_over),
	LIFE(leak_as_load_falls),
	LIFE(leak_as_load_drops),
	LIFE(leak_after_a_slow_start),
	LIFE(leak_at_each_reload),
	LIFE(leak_in_bursts),
	LIFE(leak_of_tiny_blocks),
	LIFE(backlog),
	LIFE(backlog_then_idle),
	LIFE(backlog_under_waves),
	LIFE(growing_buffer),
	LIFE(entries_that_grow),
	LIFE(runaway),
	LIFE(cache_that_expires),
	LIFE(cache_that_expires_as_load_rises),
	LIFE(cache_then_idle),
	LIFE(cache_that_evicts_at_random),
	LIFE(cache_of_hot_keys),
	LIFE(long_lives_as_load_rises),
	LIFE(cache_with_stray_frees),
	LIFE(cache_under_waves),
	LIFE(cache_that_is_enlarged),
	LIFE(cache_that_fills_as_load_rises),
	LIFE(records_replaced),
	LIFE(work_list_that_drains),
	LIFE(slow_start_and_rest),
	LIFE(loaded_before_the_work),
	LIFE(loaded_at_first_use),
	LIFE(loaded_and_then_asleep),
	LIFE(rising_load),
	LIFE(rising_load_of_long_lives),
	LIFE(load_steps_up),
	LIFE(backlog_that_drains),
	LIFE(brief_peaks),
	LIFE(peaks_after_a_larger_start),
	LIFE(waves_that_refill_their_gaps),
	LIFE(mass_deletion),
	LIFE(survivors),
	LIFE(survivors_then_a_purge),
	LIFE(dirty_and_idle),
	LIFE(dirty_and_decaying),
	LIFE(steady),
};

int main(int argc, char **argv)
{
	for (size_t i = 0; i < sizeof lives / sizeof *lives; i++) {
		if (argc < 2)
			puts(lives[i].name);
		else if (strcmp(argv[1], lives[i].name) != 0)
			continue;
		for (; argc > 1 && tick < TICKS; tick++, usleep(10000)) {
			for (void *block = due[tick], *next; block; block = next) {
				next = *(void **)block;
				free(block);
			}
			lives[i].step();
		}
	}
	return 0;
}
