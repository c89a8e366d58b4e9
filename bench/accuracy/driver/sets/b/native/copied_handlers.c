/* Many handlers were copied from one that forgets its context. No single one loses much. */
#include "set.h"

#define HANDLERS(each)                                                                             \
	each(login) each(logout) each(search) each(browse) each(upload) each(download) each(share) \
		each(rename) each(move) each(copy) each(trash) each(restore) each(comment)         \
			each(like) each(follow) each(block) each(invite) each(accept) each(bill)   \
				each(refund) each(export) each(import) each(preview) each(print)

#define DEFINE_HANDLER(name)                                                                       \
	static OWN_FRAME void handle_##name(size_t size)                                           \
	{                                                                                          \
		void *context = touched(malloc(size), size);                                       \
                                                                                                   \
		if (draw_count(1, 3) > 1)                                                          \
			free(context);                                                             \
	}
#define LIST_HANDLER(name) handle_##name,

HANDLERS(DEFINE_HANDLER)

void play_copied_handlers(void)
{
	static void (*const handlers[])(size_t) = { HANDLERS(LIST_HANDLER) };
	double requests = draw_real(80e3, 120e3);
	struct traffic traffic = { 0 };

	gateway_open(draw_real(11, 18), 30);
	while (gateway_tick()) {
		for (size_t due = traffic_due(&traffic, requests); due; due--) {
			size_t kind = draw_count(1, sizeof handlers / sizeof *handlers) - 1;

			handlers[kind](400 + 24 * kind);
		}
	}
}
