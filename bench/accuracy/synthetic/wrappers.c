/* Leaks whose culprit stands behind allocation wrappers that harmless callers share. */
#include <string.h>

#include "../support/support.h"

static size_t procured_bytes;

/* The names are on nobody's list. Each wrapper works after its call, and so keeps its frame. */
static OWN_FRAME void *procure(size_t size)
{
	void *memory = malloc(size);

	if (!memory)
		scenario_fail("malloc");
	procured_bytes += size;
	return memory;
}

static OWN_FRAME void *procure_blank(size_t size)
{
	void *memory = procure(size);

	explicit_bzero(memory, size);
	return memory;
}

static OWN_FRAME void *procure_aligned(size_t size)
{
	void *memory = NULL;

	if (posix_memalign(&memory, 64, size))
		scenario_fail("posix_memalign");
	return memory;
}

static void *(*wrapper)(size_t size);

#define DEFINE_WRAPPED_SITE(name)                                                                  \
	static OWN_FRAME void name(struct pool *pool, size_t size)                                 \
	{                                                                                          \
		pool_adopt(pool, wrapper(size), size);                                             \
	}

DEFINE_WRAPPED_SITE(load_schema)
DEFINE_WRAPPED_SITE(parse_header)
DEFINE_WRAPPED_SITE(format_reply)
DEFINE_WRAPPED_SITE(subscribe_listener)

static void leak_behind(void *(*shared_wrapper)(size_t size))
{
	size_t schema_bytes = draw_mib(20, 50), total_bytes = draw_mib(20, 60);
	struct pool schema = pool_holding(load_schema, sizes_snug(KIB, 8 * KIB), schema_bytes);
	struct pool headers = pool_holding(parse_header, sizes_ragged(64, 512), MIB);
	struct pool replies = pool_holding(format_reply, sizes_ragged(KIB, 8 * KIB), MIB);
	struct pool listeners = pool_losing(subscribe_listener, sizes_snug(256, 2 * KIB));

	wrapper = shared_wrapper;
	pool_grow_to(&schema, schema_bytes);
	pool_grow_to(&headers, MIB / 4);
	pool_grow_to(&replies, MIB / 2);
	while (run_tick()) {
		pool_turn_over(&headers, draw_count(20, 120));
		pool_turn_over(&replies, draw_count(10, 60));
		pool_grow_to(&listeners, run_ramp(total_bytes, 0, 1));
	}
}

static void one_wrapper(void)
{
	leak_behind(procure);
}

static void nested_wrappers(void)
{
	leak_behind(procure_blank);
}

static void aligned_wrapper(void)
{
	leak_behind(procure_aligned);
}

static OWN_FRAME void remember_user_agent(struct pool *pool, size_t size)
{
	static char header[KIB + 1];

	memset(header, 'a', size - 1);
	header[size - 1] = '\0';
	pool_adopt(pool, strdup(header), size);
}

static void libc_wrapper(void)
{
	struct pool agents = pool_losing(remember_user_agent, sizes_ragged(96, KIB));
	size_t total_bytes = draw_mib(20, 60);

	service_start_typical();
	while (service_tick())
		pool_grow_to(&agents, run_ramp(total_bytes, 0, 1));
}

const struct scenario wrapper_scenarios[] = {
	{ "leak-shared-wrapper", one_wrapper, .verdict = { "leak", "subscribe_listener" } },
	{ "leak-nested-wrappers", nested_wrappers, .verdict = { "leak", "subscribe_listener" } },
	{ "leak-aligned-wrapper", aligned_wrapper, .verdict = { "leak", "subscribe_listener" } },
	{ "leak-strdup", libc_wrapper, .verdict = { "leak", "remember_user_agent" } },
	{ 0 },
};
