#include "alloc/node/objects.h"

#include <sys/param.h>

#include "alloc/node/names.h"
#include "alloc/sampling/lifetimes.h"

/* In a torrent of objects, more samples are worth more than deeper ones. */
#define TORRENT_INTERVAL_BYTES (1 << 20)
#define TORRENT_DEPTH 8
/* The two samplers' stacks may differ in depth, so they are matched by their innermost frames. */
#define MATCHED_DEPTH 4
#define LARGE_OBJECT_BYTES (128 << 10)
/* One object that is this part of all that lives is a table. */
#define TABLE_DIVISOR 32

/* A sample, with the bytes that it stands for. */
struct hw_script_object {
	uint64_t ordinal;
	int64_t born_ns, bytes;
	uint32_t bucket, size, place;
};

bool hw_objects_open(struct hw_objects *objects, napi_env env,
		     const struct hw_script_intervals *intervals)
{
	if (!hw_script_sampler_open(&objects->flow_sampler, v8_current_isolate()) ||
	    !hw_script_sampler_open(&objects->collecting_sampler, v8_current_isolate()) ||
	    !hw_script_sampler_open(&objects->survivor_sampler, v8_current_isolate()))
		return false;
	objects->env = env;
	objects->drawn_bytes[0] = objects->drawn_bytes[1] = (uint64_t)intervals->survivor_bytes;
	objects->read_ns = hw_now_ns();
	hw_script_sampler_start(&objects->flow_sampler, intervals->flow_bytes, HW_SCRIPT_DEPTH,
				V8_SAMPLING_KEEPS_COLLECTED);
	hw_script_sampler_start(&objects->survivor_sampler, intervals->survivor_bytes,
				HW_SCRIPT_DEPTH, 0);
	return true;
}

/* What the two samplers' stacks have in common. */
static uint32_t place_of(const struct hw_trace *trace)
{
	uint64_t place = 0;

	for (uint32_t i = 0; i < MIN(trace->depth, MATCHED_DEPTH); i++)
		place = (place + trace->frames[i]) * UINT64_C(0x9e3779b97f4a7c15);
	return (uint32_t)(place >> 32);
}

/* Its bucket is 0 if there is no room for one. A survivor keeps V8's stack, for the reader. */
static struct hw_script_object object_of(struct hw_objects *objects, bool is_survivor,
					 const struct v8_sample *sample, double interval_bytes,
					 size_t *frames)
{
	struct hw_trace trace;

	hw_calls_trace(&objects->calls, sample, &trace);
	*frames += trace.depth;
	if (trace.depth == 0)
		return (struct hw_script_object){ .bucket = 0 };

	uint32_t place = place_of(&trace);
	if (!is_survivor)
		hw_inlining_restore(&objects->inlining, &trace, sample->size);
	hw_script_trace_seal(&trace, true);
	return (struct hw_script_object){
		.ordinal = sample->ordinal,
		.born_ns = objects->born_ns,
		.bytes = (int64_t)hw_weight_bytes(hw_poisson_weight(sample->size, interval_bytes),
						  sample->size),
		.bucket = hw_buckets_find(&trace,
					  (struct hw_bucket_kind){ .memory_kind = HW_MEMORY_MANAGED,
								   .resized = is_survivor }),
		.size = (uint32_t)MIN(sample->size, UINT32_MAX),
		.place = place,
	};
}

static double blocks_of(const struct hw_script_object *object)
{
	return (double)object->bytes / object->size;
}

static double variance_of(const struct hw_script_object *object)
{
	return (double)object->bytes * (double)(object->bytes - object->size);
}

static void count_survivor(struct hw_objects *objects, const struct hw_script_object *object)
{
	struct hw_owed *owed = &objects->owed[object->place % HW_OWED_PLACES];

	hw_buckets_adjust(object->bucket,
			  &(struct hw_bucket_change){ .allocated_bytes = object->bytes,
						      .allocated_blocks = blocks_of(object),
						      .variance = variance_of(object),
						      .samples = 1 });
	*owed = (struct hw_owed){
		object->place, object->bytes + (owed->place == object->place ? owed->bytes : 0)
	};
	objects->live_bytes += object->bytes;
}

static void count_death(struct hw_objects *objects, const struct hw_script_object *object)
{
	hw_buckets_adjust(object->bucket,
			  &(struct hw_bucket_change){ .freed_bytes = object->bytes,
						      .freed_blocks = blocks_of(object),
						      .variance = -variance_of(object) });
	hw_lifetimes_add(object->bucket, (uint64_t)object->bytes,
			 hw_lifetime_of(objects->read_ns - object->born_ns));
	objects->live_bytes -= object->bytes;
}

static void count_garbage(struct hw_objects *objects, struct hw_script_object *object,
			  int64_t lifetime_ns)
{
	struct hw_owed *owed = &objects->owed[object->place % HW_OWED_PLACES];
	int64_t counted = owed->place == object->place ? MIN(owed->bytes, object->bytes) : 0;

	owed->bytes -= counted;
	object->bytes -= counted;
	if (object->bytes == 0 || !object->bucket)
		return;
	hw_buckets_adjust(object->bucket,
			  &(struct hw_bucket_change){ .allocated_bytes = object->bytes,
						      .freed_bytes = object->bytes,
						      .allocated_blocks = blocks_of(object),
						      .freed_blocks = blocks_of(object),
						      .samples = 1 });
	hw_lifetimes_add(object->bucket, (uint64_t)object->bytes, hw_lifetime_of(lifetime_ns));
}

/*
 * Each of V8's spaces draws the gap to its next sample when it takes one. In a space that fills
 * slowly that was long ago, and a sample that came early must not be given a later, wider interval.
 */
static double interval_of(struct hw_objects *objects, const struct v8_sample *sample)
{
	uint64_t *drawn_bytes = &objects->drawn_bytes[sample->size > LARGE_OBJECT_BYTES],
		 bytes = MIN(*drawn_bytes, objects->survivor_sampler.interval_bytes);

	*drawn_bytes = objects->survivor_sampler.interval_bytes;
	return (double)bytes;
}

/* Merges the profile with the survivors so far. Both are in order of birth. */
static void follow_survivors(struct hw_objects *objects, struct hw_script_object *kept)
{
	const struct hw_calls *calls = &objects->calls;
	struct hw_script_object *old = objects->survivors, *past = old + objects->survivor_count;
	size_t count = 0, frames = 0;

	for (size_t i = 0; i < calls->sample_count; i++) {
		const struct v8_sample *sample = calls->samples[i];

		while (old < past && old->ordinal < sample->ordinal)
			count_death(objects, old++);
		if (old < past && old->ordinal == sample->ordinal) {
			kept[count++] = *old++;
		} else if (sample->ordinal > objects->counted_ordinal) {
			objects->counted_ordinal = sample->ordinal;
			kept[count] = object_of(objects, true, sample, interval_of(objects, sample),
						&frames);
			if (kept[count].bucket)
				count_survivor(objects, &kept[count++]);
		}
	}
	while (old < past)
		count_death(objects, old++);
	objects->survivors = kept;
	objects->survivor_count = count;
}

static void read_survivors(struct hw_objects *objects)
{
	struct hw_calls *calls = &objects->calls;
	struct hw_scratch *rooms = objects->survivor_rooms;
	struct hw_scratch *spare = &rooms[objects->survivors == rooms[0].start];

	if (hw_calls_open(calls, objects->env, hw_script_sampler_read(&objects->survivor_sampler),
			  HW_SCRIPT_DEPTH)) {
		struct hw_script_object *kept =
			hw_scratch_open(spare, calls->sample_count * sizeof *kept);

		if (kept)
			follow_survivors(objects, kept);
	}
	hw_calls_close(calls);
}

/* Stops the flow's sampler. Returns as many objects as the reading has samples. */
static struct hw_script_object *read_flow(struct hw_objects *objects,
					  struct hw_script_reading *reading)
{
	struct hw_script_sampler *sampler = &objects->flow_sampler;
	struct hw_calls *calls = &objects->calls;
	struct hw_script_object *flow = NULL;

	if (hw_calls_open(calls, objects->env, hw_script_sampler_read(sampler), sampler->depth))
		flow = hw_scratch_open(&objects->flow_room, calls->sample_count * sizeof *flow);
	for (; flow && reading->samples < calls->sample_count; reading->samples++) {
		flow[reading->samples] =
			object_of(objects, false, calls->samples[reading->samples],
				  (double)sampler->interval_bytes, &reading->frames);
		reading->allocated_bytes += (double)flow[reading->samples].bytes;
	}
	hw_calls_close(calls);
	hw_script_sampler_stop(sampler);
	return flow;
}

struct hw_script_reading hw_objects_read(struct hw_objects *objects, uint64_t collections)
{
	struct hw_script_reading reading = { .samples = 0 };
	int64_t passed_ns = hw_now_ns() - objects->read_ns;
	void *scope;

	if (napi_open_handle_scope(objects->env, &scope) != 0) {
		hw_script_sampler_stop(&objects->flow_sampler);
		return reading;
	}
	objects->born_ns = objects->read_ns + passed_ns / 2;
	objects->read_ns += passed_ns;

	struct hw_script_object *flow = read_flow(objects, &reading);
	read_survivors(objects);
	napi_close_handle_scope(objects->env, scope);
	/* An object is known to be dead only at a collection, half a cycle away on average. */
	for (size_t i = 0; i < reading.samples; i++)
		count_garbage(objects, &flow[i], passed_ns / (int64_t)MAX(2 * collections, 1));
	hw_scratch_close(&objects->flow_room);
	return reading;
}

uint64_t hw_objects_bytes_born(const struct hw_objects *objects, int64_t from_ns, int64_t until_ns)
{
	int64_t bytes = 0;

	for (size_t i = 0; i < objects->survivor_count; i++) {
		const struct hw_script_object *object = &objects->survivors[i];

		if (object->born_ns >= from_ns &&
		    (object->born_ns <= until_ns ||
		     object->size > objects->live_bytes / TABLE_DIVISOR))
			bytes += object->bytes;
	}
	return (uint64_t)bytes;
}

void hw_objects_note_turn(struct hw_objects *objects)
{
	hw_inlining_note_return(&objects->inlining);
}

void hw_objects_resume(struct hw_objects *objects, const struct hw_script_intervals *intervals)
{
	hw_script_sampler_start(&objects->flow_sampler, intervals->flow_bytes,
				intervals->flow_bytes < TORRENT_INTERVAL_BYTES ? HW_SCRIPT_DEPTH
									       : TORRENT_DEPTH,
				V8_SAMPLING_KEEPS_COLLECTED);
	hw_script_sampler_retune(&objects->survivor_sampler, intervals->survivor_bytes);
}

void hw_objects_collect(struct hw_objects *objects)
{
	void *scope;

	if (napi_open_handle_scope(objects->env, &scope) != 0)
		return;
	/* V8's other ways to ask for one also shrink the heap, and so change how the app runs. */
	hw_script_sampler_start(&objects->collecting_sampler, INT32_MAX, 1,
				V8_SAMPLING_FORCES_COLLECTION);
	struct v8_profile *profile = hw_script_sampler_read(&objects->collecting_sampler);
	profile->methods->release(profile);
	hw_script_sampler_stop(&objects->collecting_sampler);
	napi_close_handle_scope(objects->env, scope);
}

void hw_objects_close(struct hw_objects *objects)
{
	hw_script_sampler_stop(&objects->survivor_sampler);
}

void hw_objects_free(struct hw_objects *objects)
{
	for (size_t i = 0; i < objects->survivor_count; i++)
		count_death(objects, &objects->survivors[i]);
	objects->survivor_count = 0;
	objects->counted_ordinal = 0;
	objects->live_bytes = 0;
	memset(objects->calls.known, 0, sizeof objects->calls.known);
}
