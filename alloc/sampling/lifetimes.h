/* alloc/sampling/lifetimes.h: how long each bucket's blocks live. Takes no lock. */
#pragma once
#include "alloc/sampling/buckets.h"
#include "stats/format/encoder.h"

/* A sample's tick is too coarse for a block that dies young. This notes its birth exactly. */
void hw_lifetimes_note_birth(uintptr_t address, int64_t now_ns);
/*
 * With `every_block`, only the blocks whose births were noted cost a precise reading of the clock.
 * `origin_ns` is when the process began or was forked.
 */
void hw_lifetimes_note_death(const struct hw_sample *sample, bool every_block, int64_t origin_ns);
void hw_lifetimes_add(uint32_t bucket, uint64_t bytes, unsigned lifetime);

/* For the recorder: the rows that have changed, of the buckets that are in the recording. */
void hw_lifetimes_write(struct hw_encoder *encoder);
/* Fills in the bytes freed at the oldest ages, from `least_class` up, which is at least 1. */
void hw_lifetimes_read_deaths(struct hw_bucket *bucket, unsigned least_class,
			      float bytes[HW_CLASSES]);
