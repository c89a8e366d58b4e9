/*
 * With these, which the library does not export, and stats/format/logarithm.h, it needs no libm. A
 * small container may lack that, and every child of a recorded process would have to load it.
 */
#include <math.h>

#define EXTREME(type, name, beyond)                                                                \
	type name(type x, type y)                                                                  \
	{                                                                                          \
		return x beyond y || isnan(y) ? x : y;                                             \
	}

EXTREME(double, fmin, <)
EXTREME(double, fmax, >)
EXTREME(float, fminf, <)
EXTREME(float, fmaxf, >)
