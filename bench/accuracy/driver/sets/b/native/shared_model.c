/* A parent loads a model, and its workers only read it. Their RSS adds up to far more than is used.
 */
#include "set.h"

#define MAX_LAYERS 90
#define LAYER_BYTES MIB

static const volatile char *layers[MAX_LAYERS];
static size_t layer_count;

static OWN_FRAME void predict(void)
{
	size_t size = draw_count(1, 12) * KIB;
	char *activations = touched(malloc(size), size);

	for (size_t layer = 0; layer < layer_count; layer++)
		activations[layer] = layers[layer][draw_count(0, LAYER_BYTES - 1)];
	free(activations);
}

static void serve(size_t number)
{
	struct traffic traffic = { 0 };

	while (gateway_tick())
		for (size_t due = traffic_due(&traffic, 3000 * (double)(number + 1)); due; due--)
			predict();
}

void play_shared_model(void)
{
	gateway_open(draw_real(8, 14), 3);
	for (size_t count = draw_count(50, MAX_LAYERS); layer_count < count; layer_count++)
		layers[layer_count] = touched(malloc(LAYER_BYTES), LAYER_BYTES);
	family_run(draw_count(3, 5), serve);
}
