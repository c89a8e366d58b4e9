#include "tools/recorder/ages.h"

#include <math.h>

#include "stats/array.h"

#define RECORD_NUMBERS 256
#define MOST_TABLE_NUMBERS (3 + 3 * HW_CLASSES)

struct hw_aged_sample {
	uint32_t earlier; /* of the same bucket */
	uint32_t age_class;
	float bytes;
};

void hw_ages_begin(struct hw_age_tally *ages, struct hw_transcript *transcript)
{
	*ages = (struct hw_age_tally){ .transcript = transcript,
				       .latest = calloc(transcript->bucket_count + 1,
							sizeof *ages->latest) };
}

void hw_ages_add(struct hw_age_tally *ages, uint32_t id, int64_t age_ns, double bytes)
{
	if (ages->latest &&
	    HW_APPEND(ages->samples, ages->count,
		      (struct hw_aged_sample){ ages->latest[id], hw_age_class_of(age_ns),
					       (float)bytes }) == 0)
		ages->latest[id] = ages->count;
}

static void read_deaths(const struct hw_counters *counters, unsigned least_class,
			float bytes[HW_CLASSES])
{
	unsigned oldest = HW_LOAD(counters->oldest_death_class) % HW_CLASSES;

	for (unsigned age_class = oldest;
	     age_class >= least_class && age_class + HW_DEATH_CLASSES > oldest; age_class--) {
		__atomic_load(&counters->death_bytes[age_class % HW_DEATH_CLASSES],
			      &bytes[age_class], __ATOMIC_RELAXED);
		bytes[age_class] = fminf(fmaxf(bytes[age_class], 0), 0x1p62f);
	}
}

/* Returns how many numbers the table took. */
static size_t put_table(const struct hw_age_tally *ages, uint32_t id,
			const struct hw_counters *counters, unsigned least_class, uint64_t *numbers)
{
	float live[HW_CLASSES] = { 0 }, dead[HW_CLASSES] = { 0 };
	double bytes = 0, squares = 0;
	size_t count = 3;

	for (uint32_t i = ages->latest[id]; i; i = ages->samples[i - 1].earlier) {
		const struct hw_aged_sample *sample = &ages->samples[i - 1];

		live[sample->age_class < least_class ? least_class - 1 : sample->age_class] +=
			sample->bytes;
		bytes += sample->bytes;
		squares += (double)sample->bytes * sample->bytes;
	}
	read_deaths(counters, least_class, dead);
	for (unsigned age_class = least_class - 1; age_class < HW_CLASSES; age_class++) {
		if (live[age_class] + dead[age_class] == 0)
			continue;
		numbers[count++] = age_class;
		numbers[count++] = (uint64_t)fminf(live[age_class], 0x1p62f);
		numbers[count++] = (uint64_t)dead[age_class];
	}
	numbers[0] = hw_transcript_known(ages->transcript, id)->number - 1;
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

	for (uint32_t id = 1; id <= ages->transcript->bucket_count; id++) {
		const struct hw_counters *counters =
			hw_view_at(ages->transcript->view, HW_ARRAY_COUNTERS, id);

		if (!counters || !hw_transcript_known(ages->transcript, id)->number ||
		    (!ages->latest[id] && HW_LOAD(counters->oldest_death_class) < least_class))
			continue;
		count += put_table(ages, id, counters, least_class, numbers + count);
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
	uint64_t most_rows =
		ages->count + (uint64_t)ages->transcript->bucket_count * (1 + HW_DEATH_CLASSES);

	if (ages->latest && (most_rows * 3 * HW_MAX_NUMBER_BYTES <= most_bytes ||
			     write_tables(ages, run_ns, NULL) <= most_bytes))
		write_tables(ages, run_ns, encoder);
	free(ages->latest);
	free(ages->samples);
}
