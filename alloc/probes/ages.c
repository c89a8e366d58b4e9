#include "alloc/probes/ages.h"

#include "alloc/base/pages.h"
#include "alloc/sampling/lifetimes.h"

#define RECORD_NUMBERS 256
#define MOST_TABLE_NUMBERS (3 + 3 * HW_CLASSES)

struct hw_aged_sample {
	uint32_t earlier; /* of the same bucket */
	uint32_t age_class;
	float bytes;
};

static struct hw_scratch scratch = { .optional = true };

void hw_ages_begin(struct hw_age_tally *ages, uint32_t bucket_count, uint32_t capacity)
{
	uint32_t *memory =
		hw_scratch_open(&scratch, bucket_count * sizeof *ages->latest +
						  (capacity + 1) * sizeof *ages->samples);

	*ages = (struct hw_age_tally){ .latest = NULL };
	if (memory)
		*ages = (struct hw_age_tally){ bucket_count, 0, capacity, memory,
					       (void *)(memory + bucket_count) };
}

void hw_ages_add(struct hw_age_tally *ages, uint32_t bucket_number, int64_t age_ns, double bytes)
{
	if (ages->count == ages->capacity)
		return;
	ages->samples[++ages->count] =
		(struct hw_aged_sample){ ages->latest[bucket_number], hw_age_class_of(age_ns),
					 (float)bytes };
	ages->latest[bucket_number] = ages->count;
}

/* Returns how many numbers the table took. */
static size_t put_table(const struct hw_age_tally *ages, struct hw_bucket *bucket,
			unsigned least_class, uint64_t *numbers)
{
	float live[HW_CLASSES] = { 0 }, dead[HW_CLASSES] = { 0 };
	double bytes = 0, squares = 0;
	size_t count = 3;

	for (uint32_t i = ages->latest[bucket->file_number - 1]; i; i = ages->samples[i].earlier) {
		const struct hw_aged_sample *sample = &ages->samples[i];

		live[sample->age_class < least_class ? least_class - 1 : sample->age_class] +=
			sample->bytes;
		bytes += sample->bytes;
		squares += (double)sample->bytes * sample->bytes;
	}
	hw_lifetimes_read_deaths(bucket, least_class, dead);
	for (unsigned age_class = least_class - 1; age_class < HW_CLASSES; age_class++) {
		if (live[age_class] + dead[age_class] == 0)
			continue;
		numbers[count++] = age_class;
		numbers[count++] = (uint64_t)live[age_class];
		numbers[count++] = (uint64_t)dead[age_class];
	}
	numbers[0] = bucket->file_number - 1;
	numbers[1] = bytes > 0 ? (uint64_t)(squares / bytes) : 0;
	numbers[2] = count / 3 - 1;
	return count;
}

/* Returns how many bytes the record takes. Without an encoder, nothing is written. */
static uint64_t write_record(const uint64_t *numbers, size_t count, struct hw_encoder *encoder)
{
	uint64_t bytes = HW_RECORD_HEADER_BYTES;

	for (size_t i = 0; i < count; i++)
		bytes += (uint64_t)(63 - __builtin_clzll(numbers[i] | 1)) / 7 + 1;
	if (encoder)
		hw_encode_numbers(encoder, HW_RECORD_AGES, numbers, count);
	return bytes;
}

static uint64_t write_tables(const struct hw_age_tally *ages, int64_t run_ns,
			     struct hw_encoder *encoder)
{
	uint64_t numbers[RECORD_NUMBERS + MOST_TABLE_NUMBERS] = { (uint64_t)run_ns / 1000 };
	unsigned least_class = hw_age_class_of_youngest(run_ns) + 1;
	uint64_t bytes = 0;
	size_t count = 1;

	for (uint32_t id = 1; id < hw_buckets_count(); id++) {
		struct hw_bucket *bucket = hw_buckets_at(id);

		if (!bucket || !bucket->file_number || bucket->file_number > ages->bucket_count ||
		    (!ages->latest[bucket->file_number - 1] &&
		     HW_LOAD(bucket->oldest_death_class) < least_class))
			continue;
		count += put_table(ages, bucket, least_class, numbers + count);
		if (count >= RECORD_NUMBERS) {
			bytes += write_record(numbers, count, encoder);
			count = 1;
		}
	}
	return bytes + write_record(numbers, count, encoder);
}

void hw_ages_end(struct hw_age_tally *ages, int64_t run_ns, uint64_t most_bytes,
		 struct hw_encoder *encoder)
{
	/* They are measured first only if they could be too large. */
	uint64_t most_rows = ages->count + (uint64_t)ages->bucket_count * (1 + HW_DEATH_CLASSES);

	if (ages->latest && (most_rows * 3 * HW_MAX_NUMBER_BYTES <= most_bytes ||
			     write_tables(ages, run_ns, NULL) <= most_bytes))
		write_tables(ages, run_ns, encoder);
	hw_scratch_close(&scratch);
}
