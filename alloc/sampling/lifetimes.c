#include "alloc/sampling/lifetimes.h"

#include <sys/param.h>

#define NURSERY_BITS 9
#define TIME_BITS 40
#define TIME_MASK ((UINT64_C(1) << TIME_BITS) - 1)
/* Past this, the ticks are good enough. */
#define YOUNG_TICKS 3
/* A float sum would round away what is much smaller than this share of it, and so stop growing. */
#define LEAST_STEP_SHARE 0x1p-16f

/* The latest births: part of the address's hash, and the low bits of the time. */
static uint64_t nursery[1 << NURSERY_BITS];

static uint64_t *cot_of(uintptr_t address, uint64_t *tag)
{
	uint64_t hash = address * UINT64_C(0x9e3779b97f4a7c15);

	*tag = hash << NURSERY_BITS & ~TIME_MASK;
	return &nursery[hash >> (64 - NURSERY_BITS)];
}

void hw_lifetimes_note_birth(uintptr_t address, int64_t now_ns)
{
	uint64_t tag, *cot = cot_of(address, &tag);

	HW_STORE(*cot, tag | ((uint64_t)now_ns & TIME_MASK));
}

void hw_lifetimes_add(uint32_t id, uint64_t bytes, unsigned lifetime)
{
	struct hw_counters *counters = hw_buckets_at(id)->counters;

	/* Only proportions are read, so an update that a race loses is not worth a locked add. */
	HW_STORE(counters->lifetime_bytes[lifetime],
		 HW_LOAD(counters->lifetime_bytes[lifetime]) + bytes);
}

/* A race may lose a sample, which is within the sampler's own error. */
static void add_death(struct hw_counters *counters, unsigned age_class, float bytes)
{
	unsigned oldest = HW_LOAD(counters->oldest_death_class);
	float *cell = &counters->death_bytes[age_class % HW_DEATH_CLASSES], sum = 0;

	if (age_class + HW_DEATH_CLASSES <= oldest)
		return;
	if (age_class > oldest) {
		HW_STORE(counters->oldest_death_class, (uint8_t)age_class);
		for (unsigned next = oldest + 1; next <= MIN(age_class, oldest + HW_DEATH_CLASSES);
		     next++)
			__atomic_store(&counters->death_bytes[next % HW_DEATH_CLASSES], &sum,
				       __ATOMIC_RELAXED);
	}
	__atomic_load(cell, &sum, __ATOMIC_RELAXED);
	float step = MAX(bytes, sum * LEAST_STEP_SHARE);
	if (step > bytes && hw_uniform(&hw_thread.random) * step >= bytes)
		return;
	sum += step;
	__atomic_store(cell, &sum, __ATOMIC_RELAXED);
}

int64_t hw_lifetimes_note_death(const struct hw_sample *sample, bool every_block, int64_t origin_ns)
{
	struct hw_counters *counters = hw_buckets_at(sample->bucket)->counters;
	uint64_t tag, *cot = cot_of(sample->address, &tag), birth = HW_LOAD(*cot);
	bool noted = birth && (birth & ~TIME_MASK) == tag;
	int64_t now_ns =
		hw_clock_ns(every_block && !noted ? CLOCK_MONOTONIC_COARSE : CLOCK_MONOTONIC);
	int64_t ticks = hw_lifetimes_age_ticks(sample, now_ns);
	unsigned lifetime = hw_lifetime_of(ticks << HW_TICK_SHIFT);

	if (noted)
		HW_STORE(*cot, 0);
	if (ticks < YOUNG_TICKS && noted) {
		lifetime = hw_lifetime_of((int64_t)(((uint64_t)now_ns - birth) & TIME_MASK));
		HW_STORE(counters->last_short_lifetime, (uint8_t)(lifetime + 1));
	} else if (ticks == 0) {
		/* It was not timed, so it is taken to be like the last of its kind that was. */
		lifetime = ((HW_LOAD(counters->last_short_lifetime) ?: 2) - 1u) % HW_LIFETIMES;
	}

	uint64_t bytes = hw_weight_bytes(sample->weight, MAX(sample->size, 1));
	hw_lifetimes_add(sample->bucket, bytes, lifetime);
	/* A block from before a fork would push the child's own deaths out of the ring. */
	bool inherited = ticks > ((now_ns - origin_ns) >> HW_TICK_SHIFT) + YOUNG_TICKS;
	if (ticks >= YOUNG_TICKS && !inherited)
		add_death(counters, hw_age_class_of(ticks << HW_TICK_SHIFT), (float)bytes);
	return now_ns;
}
