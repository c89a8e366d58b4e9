/*
 * stats/format/poisson.h: sampling that is Poisson in bytes. No state of its own.
 *
 * A block of s bytes is sampled with probability p = 1 - exp(-s / interval) and stands for 1 / p
 * blocks. The interval is the one that the credit was drawn with, so it may change at any time.
 */
#pragma once
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "stats/format/logarithm.h"

/* How many blocks a sample stands for, as a float with 5 bits of exponent and 11 of fraction. */
typedef uint16_t hw_weight_t;

#define HW_WEIGHT_ONE 0
#define HW_WEIGHT_FRACTION_BITS 11

static inline hw_weight_t hw_weight_of(double blocks)
{
	float rounded = (float)(blocks < 1 ? 1 : blocks > 4e9 ? 4e9 : blocks);
	uint32_t bits;

	memcpy(&bits, &rounded, sizeof bits);
	return (hw_weight_t)((bits - (127u << 23) + (1u << 11)) >> 12);
}

/* In units of 2^-11 blocks. Integers, so that a free takes back exactly what was added. */
static inline uint64_t hw_weight_fixed(hw_weight_t weight)
{
	return (UINT64_C(2048) + (weight & 2047)) << (weight >> HW_WEIGHT_FRACTION_BITS);
}

static inline uint64_t hw_weight_bytes(hw_weight_t weight, uint64_t size)
{
	return (size * hw_weight_fixed(weight) + 1024) >> HW_WEIGHT_FRACTION_BITS;
}

/* In (0, 1). SplitMix64, whose every state is a good one. */
static inline double hw_uniform(uint64_t *state)
{
	uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);

	bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
	return ((double)(int64_t)((bits ^ bits >> 31) >> 12) + 0.5) * 0x1p-52;
}

/* The block that reaches this many bytes is the next sample. At least 1. */
static inline size_t hw_poisson_credit(uint64_t *random, double interval_bytes)
{
	return (size_t)(-hw_log(hw_uniform(random)) * interval_bytes) + 1;
}

static inline hw_weight_t hw_poisson_weight(size_t size, double interval_bytes)
{
	double expected = (double)size / interval_bytes;

	/* The series is good to the weight's precision, and is quicker. */
	if (expected < 0.25)
		return hw_weight_of(1 / expected + 0.5 + expected / 12);
	return expected > 10 ? HW_WEIGHT_ONE : hw_weight_of(1 / (1 - hw_decay(expected)));
}

/* Thins a sample that stands for less than `least_bytes`. False if it is to be dropped. */
static inline bool hw_poisson_thin(uint64_t *random, size_t size, double least_bytes,
				   hw_weight_t *weight)
{
	hw_weight_t raised = hw_weight_of(least_bytes / (double)size);

	if (raised <= *weight)
		return true;
	double chance = (double)hw_weight_fixed(*weight) / (double)hw_weight_fixed(raised);
	*weight = raised;
	return hw_uniform(random) < chance;
}
