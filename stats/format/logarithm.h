/* stats/format/logarithm.h: log and exp to nine digits, for the library, which has no libm. */
#pragma once
#include <math.h>
#include <stdint.h>
#include <string.h>

#define HW_FRACTION_BITS 52

/* Of a positive number that is not subnormal. */
static inline double hw_log(double x)
{
	const int64_t root_of_half = 0x3fe6a09e667f3bcd;
	int64_t bits;

	memcpy(&bits, &x, sizeof bits);
	int64_t doublings = (bits - root_of_half) >> HW_FRACTION_BITS;
	bits -= doublings * (INT64_C(1) << HW_FRACTION_BITS);
	memcpy(&x, &bits, sizeof x);

	/* Twice the series of atanh. */
	double s = (x - 1) / (x + 1), q = s * s;
	return (double)doublings * M_LN2 +
	       s * (2 +
		    q * (2.0 / 3 + q * (2.0 / 5 + q * (2.0 / 7 + q * (2.0 / 9 + q * (2.0 / 11))))));
}

/* exp(-x), for x of 0 or more. */
static inline double hw_decay(double x)
{
	if (!(x < 40))
		return 0;

	int halvings = (int)(x * M_LOG2E + 0.5);
	double rest = halvings * M_LN2 - x, sum = 1;
#pragma GCC unroll 9
	for (int term = 9; term > 0; term--)
		sum = 1 + sum * (rest * (1.0 / term));
	return sum / (double)(INT64_C(1) << halvings);
}
