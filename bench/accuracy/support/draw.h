/* Seeded random numbers. Each thread has a stream of its own, and ranges include both ends. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/* Seeds the calling thread. The name keeps scenarios that share a seed from drawing alike. */
void draw_seed(uint64_t seed, const char *name);

uint64_t draw_bits(void);
double draw_real(double low, double high);
size_t draw_count(size_t low, size_t high);

/* Bytes, between two amounts in MiB. */
size_t draw_mib(double low, double high);
