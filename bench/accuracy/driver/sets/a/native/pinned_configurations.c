/* Each reload builds a routing tree. A health check often keeps its reference to the old one. */
#include "set.h"

struct route {
	struct route *child[2];
	uint64_t prefix;
	char upstreams[200];
};

struct configuration {
	struct route *routes;
	int references;
};

static OWN_FRAME void add_route(struct route **slot, uint64_t prefix)
{
	while (*slot)
		slot = &(*slot)->child[prefix > (*slot)->prefix];
	*slot = touched(malloc(sizeof **slot), sizeof **slot);
	**slot = (struct route){ .prefix = prefix };
}

static void free_routes(struct route *route)
{
	if (!route)
		return;
	free_routes(route->child[0]);
	free_routes(route->child[1]);
	free(route);
}

static struct configuration *load_configuration(size_t routes)
{
	struct configuration *loaded = touched(malloc(sizeof *loaded), sizeof *loaded);

	*loaded = (struct configuration){ .references = 1 };
	while (routes--)
		add_route(&loaded->routes, draw_bits());
	return loaded;
}

static void release(struct configuration *configuration)
{
	if (--configuration->references)
		return;
	free_routes(configuration->routes);
	free(configuration);
}

void play_pinned_configurations(void)
{
	static struct configuration *current;
	size_t routes = draw_count(5000, 8000), reloads = 0;
	double reloads_per_run = draw_real(20, 30);
	struct traffic traffic = { 0 };

	shop_open(draw_real(125, 170), 40);
	current = load_configuration(routes);
	while (shop_tick()) {
		for (size_t due = traffic_due(&traffic, reloads_per_run); due; due--) {
			struct configuration *old = current;

			if (++reloads % 2 || draw_count(0, 1))
				old->references++;
			current = load_configuration(routes);
			release(old);
		}
	}
}
