/* Traders' orders interleave. At the close each cancels in turn, and one's resting orders stay. */
#include "set.h"

#define TRADERS 14

static struct order {
	struct order *next;
	char terms[184];
} * orders_of[TRADERS];

static OWN_FRAME void place_order(size_t trader)
{
	struct order *order = touched(malloc(sizeof *order), sizeof *order);

	order->next = orders_of[trader];
	orders_of[trader] = order;
}

static void cancel_newest(size_t trader)
{
	struct order *order = orders_of[trader];

	orders_of[trader] = order->next;
	free(order);
}

void play_order_book(void)
{
	size_t total = draw_count(260000, 400000), placed = 0, departed = 0;
	double close = draw_real(0.25, 0.35);

	shop_open(draw_real(11, 17), 6);
	while (shop_tick()) {
		for (; placed < run_ramp(total, 0, close); placed++)
			place_order(draw_count(0, TRADERS - 1));
		for (; departed < run_ramp(TRADERS - 1, close, close + 0.2); departed++)
			while (orders_of[departed])
				cancel_newest(departed);
		if (placed) {
			place_order(TRADERS - 1);
			cancel_newest(TRADERS - 1);
		}
	}
}
