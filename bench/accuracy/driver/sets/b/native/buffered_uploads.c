/* Each upload is gathered whole in a buffer that grows. A few are huge, and one is cut short. */
#include <string.h>

#include "set.h"

struct upload {
	char *body;
	size_t length, capacity;
};

static OWN_FRAME void receive_to(struct upload *upload, size_t length)
{
	if (length <= upload->length)
		return;
	if (length > upload->capacity) {
		upload->capacity = length + length / 4;

		char *body = realloc(upload->body, upload->capacity);

		if (!body)
			scenario_fail("realloc");
		upload->body = body;
	}
	memset(upload->body + upload->length, 'u', length - upload->length);
	upload->length = length;
}

static void receive_small(void)
{
	struct upload upload = { 0 };

	receive_to(&upload, draw_count(1, 60) * KIB);
	free(upload.body);
}

void play_buffered_uploads(void)
{
	gateway_open(draw_real(13, 19), 14);
	for (double begins_at = draw_real(0.1, 0.15); run_progress() < 1;) {
		double ends_at = begins_at + draw_real(0.1, 0.22);
		size_t size = (size_t)((ends_at - begins_at) * 350 * MIB);
		struct upload upload = { 0 };

		while (gateway_tick() && run_progress() < ends_at) {
			receive_to(&upload, run_ramp(size, begins_at, ends_at));
			receive_small();
		}
		free(upload.body);
		begins_at = ends_at + draw_real(0.02, 0.07);
	}
}
