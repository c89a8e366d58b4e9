/* Ways of allocating that never grow. Built three times: as two libraries, and as the program. */
#include "tests/product/hosts/clock.h"
#include "tests/product/hosts/host.h"

void parse_request(size_t size);
void render_reply(size_t size);

#if defined(PARSER)
void parse_request(size_t size)
{
	free(keep(malloc(size)));
}
#elif defined(RENDERER)
void render_reply(size_t size)
{
	free(keep(malloc(size)));
}
#else
/* The smaller share of the bytes is the larger share of the blocks. */
static void two_modules(void)
{
	while (seconds() < 2.5) {
		for (int i = 0; i < 20000; i++) {
			parse_request(700);
			render_reply(100);
			render_reply(200);
		}
	}
}

static APART void append_text(void)
{
	char *text = NULL;

	for (size_t size = 500; size <= 8000; size += 500)
		text = keep(realloc(text, size));
	free(text);
}

static APART void queue_event(void)
{
	static void *ring[20000];
	static size_t next;

	free(ring[next % 20000]);
	ring[next++ % 20000] = keep(malloc(200));
}

static APART void build_tree(size_t size)
{
	static void *ring[20000];
	static size_t next;

	free(ring[next % 20000]);
	ring[next++ % 20000] = keep(malloc(size));
}

static APART void load_index(void)
{
	FILLED(20000);
}

static void patterns(void)
{
	for (int i = 0; i < 500; i++)
		load_index();
	for (size_t turn = 0; seconds() < 1.5; turn++) {
		append_text();
		for (size_t i = 0; i < 50; i++) {
			parse_request(3000);
			queue_event();
			build_tree(16 + (turn * 50 + i) * 7919 % 900);
		}
		if (turn % 50 == 0)
			usleep(1000);
	}
}

/* Fills by the clock, so that a starved process keeps its period. */
static APART void fill_batches(double period_seconds)
{
	enum {
		BLOCKS = 2048
	};
	static void *batch[BLOCKS];

	for (long made = 0, held = 0; seconds() < 4; usleep(1000)) {
		for (double now = seconds();
		     (double)made < now / period_seconds * BLOCKS && seconds() < 4; made++) {
			while (held == BLOCKS || (held > 0 && made % BLOCKS == 0))
				free(batch[--held]);
			batch[held++] = FILLED(8192);
		}
	}
}

static APART void grow_one_buffer(void)
{
	char *buffer = NULL;

	for (size_t held = 0; seconds() < 3; usleep(2000)) {
		size_t due = (size_t)(seconds() / 0.7 * 32 * MIB) % (32 * MIB) + 1;

		if (due < held) {
			free(buffer);
			buffer = NULL;
		}
		buffer = keep(realloc(buffer, held = due));
	}
	free(buffer);
}

int main(int argc, char **argv)
{
	seconds();
	if (argc == 3)
		fill_batches(strtod(argv[2], NULL));
	else if (strcmp(argv[1], "buffer") == 0)
		grow_one_buffer();
	else if (strcmp(argv[1], "modules") == 0)
		two_modules();
	else
		patterns();
	return 0;
}
#endif
