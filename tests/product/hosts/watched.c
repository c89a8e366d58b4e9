/* For `heapwhy top`: a different site leads in each order. It runs until the file "stop" appears.
 */
#include "host.h"

#define PINNERS 2000
#define TEMPORARIES 31

static APART void *hold_table(void)
{
	return FILLED(96 * MIB);
}

static APART void *grow_list(void)
{
	return FILLED(4096);
}

static APART void *pin_slab(void)
{
	return FILLED(640);
}

static APART void *make_temporary(void)
{
	return FILLED(639);
}

static APART void churn_buffer(void)
{
	free(keep(malloc(MIB)));
}

static APART void serve_requests(void)
{
	for (int round = 0; round < 6000 && access("stop", F_OK) != 0; round++) {
		for (int i = 0; i < 3; i++)
			grow_list();
		for (int i = 0; i < 20; i++)
			churn_buffer();
		usleep(10000);
	}
}

int main(void)
{
	static void *temporaries[PINNERS * TEMPORARIES];

	hold_table();
	for (int i = 0; i < PINNERS * TEMPORARIES; i++) {
		if (i % TEMPORARIES == 0)
			pin_slab();
		temporaries[i] = make_temporary();
	}
	for (int i = 0; i < PINNERS * TEMPORARIES; i++)
		free(temporaries[i]);
	serve_requests();
	return 0;
}
