#include "alloc/node/samplers.h"

#include <string.h>
#include <sys/param.h>

#include "alloc/backend/backend.h"

#define MOST_WORDS 64

/* In the HeapProfiler. The main thread finds them before any worker exists. */
static int sampler_word = -1, names_word = -1;

/* V8 took these objects from us, so their sizes are known. */
static int words_in(void *object)
{
	return (int)MIN(hw_backend.call.usable_size(object) / sizeof(void *), MOST_WORDS);
}

/* -1 unless just one word differs. */
static int changed_word(void *const *before, void *const *now, int words)
{
	int changed = -1, count = 0;

	for (int word = 0; word < words; word++)
		if (before[word] != now[word]) {
			changed = word;
			count++;
		}
	return count == 1 ? changed : -1;
}

static void find_words(void **profiler)
{
	void *before[MOST_WORDS];
	int words = words_in(profiler);

	memcpy(before, profiler, (size_t)words * sizeof *before);
	if (!v8_start_sampling(profiler, INT32_MAX, 1, 0))
		return;
	int started = changed_word(before, profiler, words);
	/* Stopping empties that word again, and replaces the table of names. */
	v8_stop_sampling(profiler);
	int stopped = changed_word(before, profiler, words);

	if (started >= 0 && stopped >= 0 && !before[started] && before[stopped]) {
		names_word = stopped;
		HW_STORE(sampler_word, started);
	}
}

static void exchange(void **one, void **other)
{
	void *kept = *one;

	*one = *other;
	*other = kept;
}

static void change_places(struct hw_script_sampler *sampler)
{
	void **words = sampler->profiler;

	exchange(&words[sampler_word], &sampler->engine_sampler);
	exchange(&words[names_word], &sampler->names);
}

bool hw_script_sampler_open(struct hw_script_sampler *sampler, struct v8_isolate *isolate)
{
	sampler->profiler = v8_profiler(isolate);
	if (HW_LOAD(sampler_word) < 0)
		find_words(sampler->profiler);
	if (HW_LOAD(sampler_word) < 0)
		return false;
	hw_script_sampler_stop(sampler);
	return sampler->names;
}

/* Odd, so that no pointer is mistaken for it. */
static uint64_t odd(double interval_bytes)
{
	return (uint64_t)interval_bytes | 1;
}

void hw_script_sampler_start(struct hw_script_sampler *sampler, double interval_bytes, int depth,
			     int flags)
{
	sampler->interval_bytes = odd(interval_bytes);
	sampler->interval_words = 0;
	sampler->depth = depth;
	change_places(sampler);
	v8_start_sampling(sampler->profiler, sampler->interval_bytes, depth, flags);
	change_places(sampler);

	const uint64_t *words = sampler->engine_sampler;
	for (int word = words_in(sampler->engine_sampler); word-- > 0;)
		sampler->interval_words |= (uint64_t)(words[word] == sampler->interval_bytes)
					   << word;
}

void hw_script_sampler_retune(struct hw_script_sampler *sampler, double interval_bytes)
{
	uint64_t *words = sampler->engine_sampler;

	for (int word = 0; word < MOST_WORDS; word++)
		if (sampler->interval_words >> word & 1)
			words[word] = sampler->interval_bytes = odd(interval_bytes);
}

struct v8_profile *hw_script_sampler_read(struct hw_script_sampler *sampler)
{
	change_places(sampler);
	struct v8_profile *profile = v8_take_profile(sampler->profiler);
	change_places(sampler);
	return profile;
}

void hw_script_sampler_stop(struct hw_script_sampler *sampler)
{
	change_places(sampler);
	v8_stop_sampling(sampler->profiler);
	change_places(sampler);
}
