#include <criterion/criterion.h>
#include <errno.h>

#include "tests/support/forge.h"
#include "tests/support/study.h"

#define SNAPSHOTS 40

static struct forge forge;
static struct forge_site sites[2];
static struct byte_buffer file;
static size_t snapshot_ends[SNAPSHOTS];
static struct hw_recording recording;

static void forge_leak(void)
{
	forge_begin(&forge, sites, append_to_buffer, &file);
	forge_add_site(&forge, 64);
	for (int i = 0; i < SNAPSHOTS; i++) {
		forge_hold(&forge, 0, 1e6 * i, 0);
		forge_snapshot(&forge, 0.1 * i);
		hw_encoder_flush(&forge.encoder);
		snapshot_ends[i] = file.count;
	}
}

static void release(void)
{
	free(file.bytes);
	hw_recording_free(&recording);
}

TestSuite(recording, .init = forge_leak, .fini = release);

static int parse(size_t count)
{
	hw_recording_free(&recording);
	return hw_recording_parse(&recording, file.bytes, count);
}

static size_t snapshots_before(size_t byte)
{
	size_t count = 0;

	while (count < SNAPSHOTS && snapshot_ends[count] <= byte)
		count++;
	return count;
}

Test(recording, a_file_cut_at_any_byte_reads_up_to_the_cut)
{
	forge_end(&forge);
	for (size_t count = HW_FILE_HEADER_BYTES; count < file.count; count++) {
		cr_assert_eq(parse(count), 0);
		cr_assert(recording.ending == HW_ENDED_CUT && !recording.damaged);
		cr_assert_eq(recording.snapshot_count, snapshots_before(count), "cut at %zu",
			     count);
	}
	cr_expect(parse(file.count) == 0 && recording.ending == HW_ENDED_EXIT && !recording.torn);
}

Test(recording, a_flipped_bit_anywhere_is_noticed_and_what_came_before_is_kept)
{
	forge_end(&forge);
	for (size_t bit = 8 * HW_FILE_HEADER_BYTES; bit < 8 * file.count; bit += 3) {
		file.bytes[bit / 8] ^= 1 << bit % 8;
		cr_assert_eq(parse(file.count), 0);
		cr_assert(recording.damaged || recording.torn, "bit %zu", bit);
		cr_assert_eq(recording.snapshot_count, snapshots_before(bit / 8));
		file.bytes[bit / 8] ^= 1 << bit % 8;
	}
}

Test(recording, other_files_and_newer_versions_are_told_apart)
{
	file.bytes[HW_MAGIC_BYTES]++;
	cr_expect_eq(parse(file.count), -EPROTONOSUPPORT);
	cr_expect_eq(recording.version, HW_FORMAT_VERSION + 1);
	file.bytes[0] = '#';
	cr_expect_eq(parse(file.count), -EINVAL);
}

Test(recording, unknown_records_tables_and_columns_are_skipped)
{
	hw_encode_numbers(&forge.encoder, 200, (uint64_t[]){ 1, 2, 3 }, 3);
	hw_encode_numbers(&forge.encoder, HW_RECORD_ROWS, (uint64_t[]){ 99, 1, 0, 5 }, 4);
	hw_encode_numbers(&forge.encoder, HW_RECORD_ROWS,
			  (uint64_t[]){ HW_TABLE_GAUGES, 2, 999, 1, 1, HW_GAUGE_VIRTUAL, 77, 88 },
			  8);
	forge_snapshot(&forge, 4);
	forge_end(&forge);

	struct study *study = study_open(file.bytes, file.count, 0);
	cr_expect_eq(study->recording.snapshot_count, SNAPSHOTS + 1);
	cr_expect_eq(study->verdict.virtual_bytes, 77);
	study_free(study);
}

Test(recording, a_stack_past_the_depth_limit_is_refused)
{
	uint64_t stack[2 + HW_MAX_DEPTH] = { 0 };

	hw_encode_numbers(&forge.encoder, HW_RECORD_STACK, stack, 1 + HW_MAX_DEPTH);
	hw_encoder_flush(&forge.encoder);
	cr_expect_eq(parse(file.count), 0);
	hw_encode_numbers(&forge.encoder, HW_RECORD_STACK, stack, 2 + HW_MAX_DEPTH);
	hw_encoder_flush(&forge.encoder);
	cr_expect_eq(parse(file.count), -E2BIG);
	cr_expect_eq(recording.exceeded, HW_EXCESS_DEPTH);
}

Test(recording, too_many_modules_are_refused)
{
	for (int i = 0; i < HW_MAX_MODULES; i++)
		hw_encode_module(&forge.encoder, &(struct hw_module_identity){ .path = "" });
	hw_encoder_flush(&forge.encoder);
	cr_expect_eq(parse(file.count), -E2BIG);
}

Test(recording, a_reference_to_what_is_not_defined_is_damage)
{
	hw_encode_numbers(&forge.encoder, HW_RECORD_BUCKET, (uint64_t[]){ UINT32_MAX, 1 }, 2);
	forge_end(&forge);
	cr_expect(parse(file.count) == 0 && recording.damaged && recording.bucket_count == 1);
}

Test(recording, every_size_has_the_least_class_that_holds_it)
{
	for (uint64_t size = 1; size < UINT64_C(1) << 46; size += 1 + size / 97) {
		unsigned size_class = hw_class_of(size);

		cr_assert(hw_class_bytes(size_class) >= size &&
			  hw_class_bytes(size_class - 1) < size);
	}
}
