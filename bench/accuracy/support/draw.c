#include "draw.h"

#include "scenario.h"

static _Thread_local uint64_t state;

void draw_seed(uint64_t seed, const char *name)
{
	state = seed;
	for (; *name; name++)
		state = draw_bits() + (unsigned char)*name;
}

/* The SplitMix64 generator. */
uint64_t draw_bits(void)
{
	uint64_t bits = state += 0x9e3779b97f4a7c15;

	bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
	return bits ^ (bits >> 31);
}

double draw_real(double low, double high)
{
	return low + (high - low) * (double)(draw_bits() >> 11) * 0x1p-53;
}

size_t draw_count(size_t low, size_t high)
{
	return low + draw_bits() % (high - low + 1);
}

size_t draw_mib(double low, double high)
{
	return (size_t)(draw_real(low, high) * (double)MIB);
}
