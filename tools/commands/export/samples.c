#include "tools/commands/export/samples.h"

#include <math.h>
#include <sys/param.h>

#include "stats/sites.h"
#include "tools/views/text.h"
#include "tools/words/words.h"

const char *const hw_value_names[HW_VALUES] = { "alloc_objects", "alloc_space", "inuse_objects",
						"inuse_space", "pinned_space" };

/* A site's sums so far, exact and as given out, so that rounding errors do not add up. */
struct carry {
	double exact[HW_VALUES];
	int64_t given[HW_VALUES];
};

static bool take_values(struct carry *carry, const struct hw_profile *profile, uint32_t id,
			bool as_counters, int64_t values[HW_VALUES])
{
	const struct hw_bucket_profile *bucket = &profile->buckets[id];
	const uint64_t *counts = profile->end.counts[id];
	double exact[HW_VALUES] = { bucket->allocations, bucket->allocated_bytes,
				    bucket->live_blocks, bucket->live_bytes, bucket->pinned_bytes };
	bool any = false;

	/* A bucket whose live blocks are older than the window was not corrected. */
	if (as_counters && bucket->allocated_bytes + 0.5 >= bucket->live_bytes) {
		exact[HW_VALUE_ALLOCATIONS] = round(bucket->allocations - bucket->live_blocks) +
					      (double)counts[HW_COUNT_LIVE_BLOCKS];
		exact[HW_VALUE_ALLOCATED] = round(bucket->allocated_bytes - bucket->live_bytes) +
					    (double)counts[HW_COUNT_LIVE_BYTES];
	}
	for (enum hw_value value = 0; value < HW_VALUES; value++) {
		carry->exact[value] += exact[value];
		values[value] = MAX(llround(fmin(fmax(carry->exact[value], 0), 0x1p62)) -
					    carry->given[value],
				    0);
		carry->given[value] += values[value];
		any |= values[value] > 0;
	}
	return any;
}

static void begin_at_site(struct hw_export_sample *sample, const struct hw_analysis *analysis)
{
	const struct hw_call *site = analysis->attribution.call_of_stack[sample->bucket->stack],
			     *calls;

	for (size_t depth = 0; site && depth < sample->depth; depth++) {
		if (sample->frames[depth] != site->frame)
			continue;
		hw_symbols_calls(analysis->symbols, site->frame, &calls);
		sample->frames += depth;
		sample->depth -= depth;
		sample->hidden_calls = (size_t)(site - calls);
		return;
	}
}

void hw_samples_visit(const struct hw_analysis *analysis, bool with_wrappers, bool as_counters,
		      void (*visit)(const struct hw_export_sample *sample, void *context),
		      void *context)
{
	const struct hw_recording *recording = &analysis->file.recording;
	const struct hw_profile *profile = &analysis->profile;
	struct carry carry = { .given = { 0 } };
	uint32_t site = HW_NOWHERE;

	for (size_t i = 0; i < profile->bucket_count; i++) {
		uint32_t id = profile->buckets_in_order[i];
		const struct hw_recorded_stack *stack =
			&recording->stacks[recording->buckets[id].stack];
		struct hw_export_sample sample = { .bucket = &recording->buckets[id],
						   .frames = recording->stack_frames + stack->first,
						   .depth = stack->depth };

		if (hw_profile_site_of(profile, id) != site)
			carry = (struct carry){ .given = { 0 } };
		site = hw_profile_site_of(profile, id);
		if (!take_values(&carry, profile, id, as_counters, sample.values))
			continue;
		if (!with_wrappers)
			begin_at_site(&sample, analysis);
		visit(&sample, context);
	}
}

char *hw_call_text(const struct hw_recording *recording, const struct hw_call *call)
{
	char *text = hw_format("%s", call && call->function ? call->function
							    : hw_call_name(recording, call).text);

	hw_text_make_safe(text);
	return text;
}
