#include "stats/recording/inlining.h"

#include <math.h>
#include <sys/param.h>

#include "stats/format/scripts.h"

/* Moments are ever further apart, since code is optimised early and a run may last for weeks. */
#define MOMENTS 64
#define LEAST_GAP_SECONDS 0.13
#define GAP_SHARE 0.25
/* Objects that are there from one moment to this many later were not just in the nursery. */
#define LASTING_MOMENTS 3
#define MOST_CALLERS 32
#define MOST_CALLEES 16
#define LEAST_CALLER_BYTES (1 << 18)
/* Three samples, at their densest. */
#define LEAST_MAKER_BYTES (3 << 15)
/* How far two rates may differ and still be one. A reading comes well after its objects. */
#define RATE_FACTOR 4
#define GO_BETWEEN_FACTOR 8
#define SOLE_MAKER_SHARE (2.0 / 3)

/* A function's surviving objects. */
struct pile {
	uint32_t frame, stack; /* the second is one of its own */
	float bytes[MOMENTS];
	double height, weight; /* the most that lasted, and its sum over the moments */
	size_t from;           /* the first moment with any of that */
	size_t until;          /* the last at which it had made more */
};

/* Of one bucket. */
struct history {
	float live_bytes[MOMENTS];
	uint64_t made_bytes;
	size_t until;
};

struct work {
	struct hw_recording *recording;
	uint32_t *buckets; /* those of survivors */
	struct history *histories;
	size_t bucket_count, moment_count;
	double seconds[MOMENTS];
	uint32_t remark; /* its frame, plus one */
};

static const uint32_t *frames_of(const struct hw_recording *recording, uint32_t stack)
{
	return recording->stack_frames + recording->stacks[stack].first;
}

static const struct hw_frame_name *name_of(const struct hw_recording *recording, uint32_t frame)
{
	static const struct hw_frame_name none = { .wrapper_hint = HW_HINT_WRAPPER };
	const struct hw_recorded_frame *recorded = &recording->frames[frame];

	return recorded->name_count ? &recording->names[recorded->first_name] : &none;
}

static bool is_remark(const struct hw_recording *recording, uint32_t frame)
{
	return strcmp(name_of(recording, frame)->function ?: "", HW_REMARK_INLINED) == 0;
}

/* The place of the function that a stack is charged to. */
static size_t own_place(const struct hw_recording *recording, uint32_t stack)
{
	for (size_t place = 0; place < recording->stacks[stack].depth; place++)
		if (name_of(recording, frames_of(recording, stack)[place])->wrapper_hint !=
		    HW_HINT_WRAPPER)
			return place;
	return 0;
}

static uint32_t owner_of(const struct hw_recording *recording, uint32_t stack)
{
	return frames_of(recording, stack)[own_place(recording, stack)];
}

/* 0 unless the frame is a caller that the stack's own function may have been inlined into. */
static size_t place_of_caller(const struct hw_recording *recording, uint32_t stack, uint32_t frame)
{
	const uint32_t *frames = frames_of(recording, stack);

	for (size_t place = own_place(recording, stack) + 1;
	     place < recording->stacks[stack].depth &&
	     hw_may_be_inlined(name_of(recording, frames[place - 1])->function ?: "");
	     place++)
		if (frames[place] == frame)
			return place;
	return 0;
}

static uint32_t stack_at(const struct work *work, size_t index)
{
	return work->recording->buckets[work->buckets[index]].stack;
}

static void note_moment(struct history *history, size_t moment, const uint64_t *counts)
{
	uint64_t made_bytes = counts[HW_COUNT_LIVE_BYTES] + counts[HW_COUNT_FREED_BYTES];

	history->live_bytes[moment] = (float)counts[HW_COUNT_LIVE_BYTES];
	history->until = made_bytes > history->made_bytes ? moment : history->until;
	history->made_bytes = made_bytes;
}

static int measure_buckets(struct work *work)
{
	const struct hw_recording *recording = work->recording;
	struct hw_replay replay;
	int error = hw_replay_begin(&replay, recording);
	double due_seconds = 0;
	uint64_t read_bytes = 1;

	for (size_t i = 0; !error && i < recording->snapshot_count && work->moment_count < MOMENTS;
	     i++) {
		hw_replay_next(&replay);
		/* That gauge moves with each reading, and the counts are stale until it does. */
		if ((replay.seconds < due_seconds ||
		     replay.gauges[HW_GAUGE_MANAGED_ALLOCATED] == read_bytes) &&
		    i + 1 < recording->snapshot_count)
			continue;
		read_bytes = replay.gauges[HW_GAUGE_MANAGED_ALLOCATED];
		due_seconds = replay.seconds + fmax(LEAST_GAP_SECONDS, GAP_SHARE * replay.seconds);
		for (size_t index = 0; index < work->bucket_count; index++)
			note_moment(&work->histories[index], work->moment_count,
				    replay.counts[work->buckets[index]]);
		work->seconds[work->moment_count++] = replay.seconds;
	}
	hw_replay_free(&replay);
	return error;
}

/* The first with so many bytes, which are at most its height. */
static size_t moment_of(const struct pile *pile, double bytes)
{
	size_t moment = 0;

	while (pile->bytes[moment] < bytes)
		moment++;
	return moment;
}

static void settle(struct pile *pile, size_t count)
{
	size_t judged = count > LASTING_MOMENTS ? count - 1 : 0;

	for (size_t moment = 0; moment < judged; moment++) {
		for (size_t later = moment + 1; later <= MIN(moment + LASTING_MOMENTS, judged);
		     later++)
			pile->bytes[moment] = fminf(pile->bytes[moment], pile->bytes[later]);
		pile->height = fmax(pile->height, pile->bytes[moment]);
		pile->weight += pile->bytes[moment];
	}
	pile->from = moment_of(pile, fmin(pile->height / 4, LEAST_CALLER_BYTES));
}

/*
 * Sums the sources by their functions: all of them, or with a `caller` those beneath it. Where
 * there are too many, the smallest gives way. Returns how many piles there are.
 */
static size_t gather(const struct work *work, const struct pile *caller, struct pile *piles,
		     size_t most)
{
	size_t count = 0;

	for (size_t index = 0; index < work->bucket_count; index++) {
		uint32_t stack = stack_at(work, index), frame = owner_of(work->recording, stack);
		struct pile *pile = piles, *least = piles;
		float highest = 0;

		if (caller && (frame == caller->frame ||
			       !place_of_caller(work->recording, stack, caller->frame)))
			continue;
		for (size_t moment = 0; moment < work->moment_count; moment++)
			highest = fmaxf(highest, work->histories[index].live_bytes[moment]);
		for (; pile < piles + count && pile->frame != frame; pile++)
			least = pile->height < least->height ? pile : least;
		if (pile == piles + most && highest <= least->height)
			continue;
		if (pile == piles + count) {
			pile = count < most ? &piles[count++] : least;
			*pile = (struct pile){ .frame = frame, .stack = stack };
		}
		pile->height += highest;
		pile->until = MAX(pile->until, work->histories[index].until);
		for (size_t moment = 0; moment < work->moment_count; moment++)
			pile->bytes[moment] += work->histories[index].live_bytes[moment];
	}
	for (struct pile *pile = piles; pile < piles + count; pile++) {
		pile->height = 0;
		settle(pile, work->moment_count);
	}
	return count;
}

/* The agent sees the order of the objects, and marks a callee that vanished from their flow. */
static bool was_seen_to_vanish(const struct hw_recording *recording, uint32_t callee,
			       uint32_t caller)
{
	for (uint32_t stack = 0; stack < recording->stack_count; stack++) {
		size_t place =
			recording->stacks[stack].depth && owner_of(recording, stack) == callee
				? place_of_caller(recording, stack, caller)
				: 0;

		if (place && is_remark(recording, frames_of(recording, stack)[place - 1]))
			return true;
	}
	return false;
}

static bool goes_on(const struct pile *pile, size_t from, size_t until)
{
	size_t rises = 0;

	for (size_t moment = from + 1; moment <= until; moment++)
		rises += pile->bytes[moment] > pile->bytes[moment - 1];
	return rises > 2 && 2 * rises > until - from;
}

/* Code that is deoptimised brings the callee back for a while, so only its first rise is timed. */
static bool handed_over(const struct work *work, const struct pile *callee,
			const struct pile *caller)
{
	const double *time = work->seconds;
	size_t risen = moment_of(callee, callee->height / 3),
	       early = moment_of(caller, caller->height / 5),
	       end = moment_of(caller, caller->height);

	/* A callee whose objects turn over reaches its height long before it stops making them. */
	bool has_stopped =
		callee->until <= caller->from + 1 && callee->until + 1 < work->moment_count;
	size_t done =
		MAX(moment_of(callee, callee->height * 2 / 3), has_stopped ? callee->until : 0);

	if (caller->from > done + LASTING_MOMENTS)
		return false;

	/* The first reading of a rise may have been a moment late. */
	double before = callee->bytes[risen] /
			(time[risen] - time[MAX(callee->from, 2) - 2] + LEAST_GAP_SECONDS / 2),
	       after = caller->height /
		       (time[end] - time[MAX(caller->from, 1) - 1] + LEAST_GAP_SECONDS / 2);
	/* A set-up is faster than what follows it, and a callee that works beside it goes on. */
	return before <= RATE_FACTOR * after && !goes_on(callee, early, end);
}

/* It held its own callee's objects for a while, until it was inlined in its turn. */
static bool is_go_between(const struct work *work, const struct pile *pile,
			  const struct pile *others, size_t count)
{
	for (const struct pile *other = others; other < others + count; other++)
		if (other->from <= pile->from &&
		    other->height >= pile->height / GO_BETWEEN_FACTOR &&
		    place_of_caller(work->recording, other->stack, pile->frame))
			return true;
	return false;
}

/* NULL if the caller made its objects itself, or there is no telling who did. */
static const struct pile *find_maker(const struct work *work, const struct pile *caller,
				     struct pile callees[MOST_CALLEES])
{
	size_t count = gather(work, caller, callees, MOST_CALLEES);
	const struct pile *maker = NULL;
	bool vanished = false;
	double total = 0;

	for (const struct pile *callee = callees; callee < callees + count; callee++) {
		if (callee->height == 0 || callee->from > caller->from)
			continue;

		bool goes_between = is_go_between(work, callee, callees, count);
		vanished = vanished || goes_between ||
			   was_seen_to_vanish(work->recording, callee->frame, caller->frame);
		if (goes_between)
			continue;
		total += callee->weight;
		maker = !maker || callee->weight > maker->weight ? callee : maker;
	}
	return maker && maker->height >= LEAST_MAKER_BYTES &&
			       maker->weight >= SOLE_MAKER_SHARE * total &&
			       (vanished || maker->from < caller->from) &&
			       handed_over(work, maker, caller)
		       ? maker
		       : NULL;
}

static int define_remark(struct work *work)
{
	struct hw_recording *recording = work->recording;
	const struct hw_recorded_frame frame = { .module = (uint32_t)recording->module_count,
						 .first_name = (uint32_t)recording->name_count,
						 .name_count = 1 };

	work->remark = (uint32_t)recording->frame_count + 1;
	return HW_APPEND(recording->modules, recording->module_count,
			 (struct hw_module_identity){ .path = HW_BUILT_IN, .named = true })
		       ?: HW_APPEND(recording->names, recording->name_count,
				    (struct hw_frame_name){ .function = HW_REMARK_INLINED,
							    .wrapper_hint = HW_HINT_WRAPPER })
		       ?: HW_APPEND(recording->frames, recording->frame_count, frame);
}

static int insert_calls(struct work *work, struct hw_recorded_bucket *bucket,
			const struct pile *maker, uint32_t caller)
{
	struct hw_recording *recording = work->recording;
	struct hw_recorded_stack stack = recording->stacks[bucket->stack];
	size_t place = own_place(recording, bucket->stack),
	       first = own_place(recording, maker->stack),
	       count = place_of_caller(recording, maker->stack, caller) - first;
	uint32_t frames[2 * HW_MAX_DEPTH + 1];
	int error = work->remark ? 0 : define_remark(work);

	memcpy(frames, frames_of(recording, bucket->stack), place * sizeof *frames);
	memcpy(frames + place, frames_of(recording, maker->stack) + first, count * sizeof *frames);
	frames[place + count] = work->remark - 1;
	memcpy(frames + place + count + 1, frames_of(recording, bucket->stack) + place,
	       (stack.depth - place) * sizeof *frames);
	stack.first = (uint32_t)recording->stack_frame_count;
	stack.depth = (uint16_t)MIN(stack.depth + count + 1, HW_MAX_DEPTH);
	for (size_t i = 0; i < stack.depth && !error; i++)
		error = HW_APPEND(recording->stack_frames, recording->stack_frame_count, frames[i]);
	error = error ?: HW_APPEND(recording->stacks, recording->stack_count, stack);
	if (!error)
		bucket->stack = (uint32_t)recording->stack_count - 1;
	return error;
}

static int compare_starts(const void *a, const void *b)
{
	return HW_ORDER(((const struct pile *)a)->from, ((const struct pile *)b)->from);
}

/* A caller may be inlined in its turn, so the earlier piles come first. */
static int restore(struct work *work)
{
	struct hw_recording *recording = work->recording;
	struct pile callers[MOST_CALLERS], callees[MOST_CALLEES];
	size_t count = gather(work, NULL, callers, MOST_CALLERS);
	int error = 0;

	qsort(callers, count, sizeof *callers, compare_starts);
	for (const struct pile *caller = callers; caller < callers + count; caller++) {
		const struct pile *maker = caller->height >= LEAST_CALLER_BYTES
						   ? find_maker(work, caller, callees)
						   : NULL;

		for (size_t index = 0; maker && index < work->bucket_count && !error; index++)
			if (owner_of(recording, stack_at(work, index)) == caller->frame)
				error = insert_calls(work,
						     &recording->buckets[work->buckets[index]],
						     maker, caller->frame);
	}
	return error;
}

int hw_restore_inlined_calls(struct hw_recording *recording)
{
	struct work work = { .recording = recording };
	int error = 0;

	for (uint32_t id = 0; id < recording->bucket_count && !error; id++)
		if (recording->buckets[id].are_survivors &&
		    recording->stacks[recording->buckets[id].stack].depth > 0)
			error = HW_APPEND(work.buckets, work.bucket_count, id);
	if (!error && work.bucket_count > 0) {
		work.histories = calloc(work.bucket_count, sizeof *work.histories);
		error = work.histories ? measure_buckets(&work) ?: restore(&work) : -ENOMEM;
	}
	free(work.histories);
	free(work.buckets);
	return error;
}
