#include "service.h"

#include <math.h>

#include "draw.h"
#include "pool.h"
#include "run.h"

static struct pool baseline, requests;
static size_t max_request_bytes, max_requests_per_tick;
static double load = 0.5;

DEFINE_SITE(load_reference_data)
DEFINE_SITE(handle_request)

void service_start(size_t baseline_bytes, size_t noise_bytes)
{
	baseline = pool_holding(load_reference_data, sizes_snug(512, 8 * KIB), baseline_bytes);
	pool_grow_to(&baseline, baseline_bytes);

	/* Larger than any pinnable size, so that traffic never fills a scenario's holes. */
	requests = pool_holding(handle_request, sizes_ragged(512, 4 * KIB), noise_bytes);
	max_request_bytes = noise_bytes;
	max_requests_per_tick = draw_count(20, 100);
}

void service_start_typical(void)
{
	size_t baseline_bytes = draw_mib(4, 32);

	service_start(baseline_bytes, baseline_bytes / draw_count(40, 100));
}

bool service_tick(void)
{
	load = fmin(1, fmax(0, load + draw_real(-0.2, 0.2)));
	pool_steer_to(&requests, (size_t)(load * (double)max_request_bytes));
	pool_turn_over(&requests, draw_count(0, max_requests_per_tick));
	return run_tick();
}

void service_run_to_end(void)
{
	while (service_tick())
		;
}

void service_tear_down(void)
{
	pool_steer_to(&requests, 0);
	pool_steer_to(&baseline, 0);
}
