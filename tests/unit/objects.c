/* The estimates of a collected heap's objects. */
#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>

#include "tests/support/forge.h"
#include "tests/support/study.h"

Test(objects, sites_never_add_up_to_more_than_their_heap)
{
	/* One sample that stands for 15 MiB, and a site that many samples have measured. */
	const uint64_t counts[2][HW_COUNTS] = {
		{ [HW_COUNT_LIVE_BYTES] = 15 << 20, [HW_COUNT_DEVIATION_BYTES] = 15 << 20 },
		{ [HW_COUNT_LIVE_BYTES] = 2 << 20, [HW_COUNT_DEVIATION_BYTES] = 1 << 18 },
	};
	static struct forge forge;
	struct byte_buffer file = { NULL };

	forge_begin(&forge, (struct forge_site[1]){ { 0 } }, append_to_buffer, &file);
	forge_add_site(&forge, 64);
	for (uint32_t i = 0; i < 2; i++)
		hw_encode_numbers(&forge.encoder, HW_RECORD_BUCKET,
				  (uint64_t[]){ 0, 0, 0, HW_MEMORY_MANAGED }, 4);
	for (uint32_t i = 0; i < 2; i++)
		hw_encode_row(&forge.encoder, HW_TABLE_COUNTS, 1 + i, counts[i]);
	forge.gauges[HW_GAUGE_MANAGED_USED] = 3 << 20;
	for (int second = 0; second < 3; second++)
		forge_snapshot(&forge, second);
	forge_end(&forge);

	struct study *study = study_open(file.bytes, file.count, 0);
	const struct hw_bucket_profile *buckets = study->profile.buckets;
	cr_expect_float_eq(buckets[1].live_bytes + buckets[2].live_bytes, 3 * HW_MIB, 2);
	cr_expect_float_eq(buckets[2].live_bytes, 2 * HW_MIB, 0.01 * HW_MIB);
	cr_expect_leq(buckets[1].peak_bytes, 3 * HW_MIB);
	study_free(study);
	free(file.bytes);
}

/* A handler, and a function that it calls. Each has a source of survivors. */
enum {
	CALLEE = 1,
	CALLER
};

/* Whose the handler's objects are taken to be, given the MiB that each has made by a time. */
static const char *maker_with_lives(const char *callee,
				    double (*mebibytes)(int source, double seconds),
				    double lifetime)
{
	static struct forge forge;
	static char maker[16];
	struct byte_buffer file = { NULL };
	struct hw_encoder *encoder = &forge.encoder;
	struct hw_recording recording;

	forge_begin(&forge, (struct forge_site[1]){ { 0 } }, append_to_buffer, &file);
	forge_add_site(&forge, 64);
	hw_encoder_flush(encoder);
	hw_recording_parse(&recording, file.bytes, file.count);

	uint32_t frame = (uint32_t)recording.frame_count, stack = (uint32_t)recording.stack_count;
	hw_recording_free(&recording);
	for (uint32_t i = 0; i < 2; i++) {
		hw_encode_numbers(encoder, HW_RECORD_FRAME, (uint64_t[]){ 0, 0, 0 }, 3);
		hw_encode_name(encoder, frame + i, 0,
			       &(struct hw_frame_name){ i ? "handler" : callee,
							.wrapper_hint = HW_HINT_USER });
	}
	hw_encode_numbers(encoder, HW_RECORD_STACK, (uint64_t[]){ 0, frame, frame + 1 }, 3);
	hw_encode_numbers(encoder, HW_RECORD_STACK, (uint64_t[]){ 0, frame + 1 }, 2);
	for (uint32_t i = 0; i < 2; i++)
		hw_encode_numbers(encoder, HW_RECORD_BUCKET,
				  (uint64_t[]){ stack + i, 0, 0, HW_MEMORY_MANAGED, true }, 5);
	for (int tenth = 0; tenth < 100; tenth++) {
		for (int source = CALLEE; source <= CALLER; source++) {
			uint64_t made = (uint64_t)(HW_MIB * mebibytes(source, tenth / 10.0)),
				 freed = (uint64_t)(HW_MIB *
						    mebibytes(source,
							      fmax(tenth / 10.0 - lifetime, 0)));

			hw_encode_row(encoder, HW_TABLE_COUNTS, (uint64_t)source,
				      (uint64_t[HW_COUNTS]){ [HW_COUNT_LIVE_BYTES] = made - freed,
							     [HW_COUNT_FREED_BYTES] = freed });
		}
		forge.gauges[HW_GAUGE_MANAGED_ALLOCATED]++;
		forge_snapshot(&forge, tenth / 10.0);
	}
	forge_end(&forge);
	cr_assert_eq(hw_recording_parse(&recording, file.bytes, file.count), 0);
	frame = recording.stack_frames[recording.stacks[recording.buckets[CALLER].stack].first];
	snprintf(maker, sizeof maker, "%s",
		 recording.names[recording.frames[frame].first_name].function);
	hw_recording_free(&recording);
	free(file.bytes);
	return maker;
}

static const char *maker_of(const char *callee, double (*mebibytes)(int source, double seconds))
{
	return maker_with_lives(callee, mebibytes, INFINITY);
}

static double inlined_after_a_second(int source, double seconds)
{
	return 4 * (source == CALLEE ? fmin(seconds, 1) : fmax(seconds - 1, 0));
}

static double set_up_before_a_leak(int source, double seconds)
{
	return source == CALLEE ? 30 * (seconds > 0.3) : 2 * fmax(seconds - 0.6, 0);
}

static double both_leaking(int source, double seconds)
{
	return source == CALLEE ? seconds : 4 * fmax(seconds - 0.5, 0);
}

static double garbage_beside_a_leak(int source, double seconds)
{
	return source == CALLEE ? 2 * (seconds > 0.1 && seconds < 0.35)
				: 4 * fmax(seconds - 0.5, 0);
}

Test(objects, a_caller_that_takes_over_from_its_callee_has_had_it_inlined)
{
	cr_expect_str_eq(maker_of("callee", inlined_after_a_second), "callee");
	cr_expect_str_eq(maker_of("callee", set_up_before_a_leak), "handler");
	cr_expect_str_eq(maker_of("callee", both_leaking), "handler");
	cr_expect_str_eq(maker_of("callee", garbage_beside_a_leak), "handler");
}

static double inlined_late(int source, double seconds)
{
	return 4 * (source == CALLEE ? fmin(seconds, 4) : fmax(seconds - 4, 0));
}

static double joined_late(int source, double seconds)
{
	return 4 * (source == CALLEE ? seconds : fmax(seconds - 4, 0));
}

Test(objects, a_callee_whose_objects_turn_over_may_be_inlined_long_after_its_height)
{
	cr_expect_str_eq(maker_with_lives("callee", inlined_late, 1), "callee");
	cr_expect_str_eq(maker_with_lives("callee", joined_late, 1), "handler");
}

Test(objects, a_script_that_has_run_once_was_not_inlined_into_its_loader)
{
	cr_expect_str_eq(maker_of("(top level)", inlined_after_a_second), "handler");
}
