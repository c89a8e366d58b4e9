/*
 * A libFuzzer target: the recorder, on a channel that its host has scribbled on.
 *
 * The input is a list of writes, each an offset and some bytes, to a channel that starts out sound.
 * Whatever they are, the recorder must survive, and its recording must read back whole.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "stats/recording/reader.h"
#include "tools/recorder/member.h"

#define CHANNEL_BYTES (64 << 10)
#define MOST_JOURNAL_BYTES 2048

static struct hw_channel *channel;
static struct hw_commons commons;
static struct hw_settings settings;
static char directory[] = "/tmp/heapwhy-fuzz-XXXXXX";

static uint8_t *start_of(enum hw_array array)
{
	return (uint8_t *)channel + (12 << 10) +
	       (size_t)array * (4 << 10) * (array > HW_ARRAY_WITNESSES ? 2 : 1);
}

static int add_to_journal(void *unused, const uint8_t *bytes, size_t count)
{
	(void)unused;
	memcpy(start_of(HW_ARRAY_JOURNAL), bytes, count);
	channel->lengths[HW_ARRAY_JOURNAL] = (uint32_t)count;
	return 0;
}

static void write_journal(void)
{
	static struct hw_encoder encoder;

	hw_encoder_init(&encoder, add_to_journal, NULL);
	hw_encode_module(&encoder, &(struct hw_module_identity){ .bias = 4096, .path = "/bin/sh" });
	hw_encode_channel_frame(&encoder, 0, 5000, HW_FRAME_CALL, NULL);
	hw_encode_channel_frame(&encoder, 0, 0, HW_FRAME_CALL,
				&(struct hw_frame_name){ .function = "f" });
	hw_encode_numbers(&encoder, HW_RECORD_STACK, (uint64_t[]){ 0, 0, 1 }, 3);
	hw_encode_fields(&encoder, HW_RECORD_LABEL, NULL, 0, (const char *[]){ "label" }, 1);
	for (uint64_t kind = HW_MEMORY_HEAP; kind <= HW_MEMORY_STACK; kind++)
		hw_encode_numbers(&encoder, HW_RECORD_BUCKET, (uint64_t[]){ 0, 8, 1, kind, 0 }, 5);
	hw_encode_fields(&encoder, HW_RECORD_MARK, (uint64_t[]){ 0, 1 }, 2,
			 (const char *[]){ "mark" }, 1);
	hw_encode_text(&encoder, HW_TEXT_ISOLATED, "f");
	hw_encode_numbers(&encoder, HW_RECORD_SCAN, (uint64_t[]){ 2, 7, 0, 1, 1, 0, 64, 1, 3 }, 9);
	hw_encoder_flush(&encoder);
}

static void fill_soundly(void)
{
	uintptr_t page = (uintptr_t)channel;

	memset(channel, 0, CHANNEL_BYTES);
	for (enum hw_array array = 0; array < HW_ARRAYS; array++) {
		channel->chunk_offsets[array][0] = (uint32_t)(start_of(array) - (uint8_t *)channel);
		channel->lengths[array] = HW_WITNESS_RUN;
	}
	write_journal();
	channel->origin_ns = hw_now_ns() - HW_SECOND;
	channel->canary = page;
	channel->slabs[8][HW_SLAB_REGIONS] = 64;
	channel->reading.bins[8][HW_BIN_SLABS] = channel->drift.live_bytes[8] = 1000;
	*(uint64_t *)start_of(HW_ARRAY_CHANGED) = 0x1e;
	((struct hw_counters *)start_of(HW_ARRAY_COUNTERS))[1] = (struct hw_counters){
		.allocated_bytes = 640, .allocated_blocks = 1 << 14, .oldest_death_class = 30
	};
	*(struct hw_witness *)start_of(HW_ARRAY_WITNESSES) =
		(struct hw_witness){ page << 16, UINT64_C(65536) << 24 | 1, 0, 3, 1 };
	*(struct hw_owned *)start_of(HW_ARRAY_OWNED) =
		(struct hw_owned){ .start = page, .end = page + 2 * HW_PAGE_BYTES, .bucket = 3 };
	*(struct hw_range *)start_of(HW_ARRAY_RANGES) =
		(struct hw_range){ page + 4 * HW_PAGE_BYTES, page + 8 * HW_PAGE_BYTES,
				   HW_OWNER_HEAP };
}

/* Or hardly any change to the journal would get past its checksums. */
static void reseal_journal(void)
{
	uint8_t *journal = start_of(HW_ARRAY_JOURNAL);
	uint32_t length, checksum;

	for (size_t at = 0; at < MOST_JOURNAL_BYTES; at += HW_RECORD_HEADER_BYTES + length) {
		memcpy(&length, journal + at, sizeof length);
		if (length > MOST_JOURNAL_BYTES / 2)
			return;
		checksum = hw_wire_checksum(journal + at + 8, length + 1);
		memcpy(journal + at + 4, &checksum, sizeof checksum);
	}
}

/* A write is a byte that chooses the part, an offset in it, a length, and that many bytes. */
static void scribble(const uint8_t *data, size_t size)
{
	for (size_t count; size > 4; data += 4 + count, size -= 4 + count) {
		unsigned part = data[0] % (2 * HW_ARRAYS);
		size_t offset = data[1] | (size_t)data[2] << 8;

		count = MIN(1u + data[3] % 8, size - 4);
		memcpy(part < HW_ARRAYS
			       ? start_of(part) + offset % 512
			       : (uint8_t *)channel +
					 offset % (part % 2 ? sizeof *channel
							    : offsetof(struct hw_channel, problem)),
		       data + 4, count);
	}
	reseal_journal();
}

/* And removes it. */
static void check_recording(const char *name)
{
	static uint8_t bytes[1 << 20];
	int file = openat(commons.store.directory, name, O_RDONLY);
	ssize_t count = read(file, bytes, sizeof bytes);
	struct hw_recording recording;

	if (count > 0) {
		if (hw_recording_parse(&recording, bytes, (size_t)count) != 0 ||
		    recording.damaged || recording.torn)
			abort();
		hw_recording_free(&recording);
	}
	close(file);
	unlinkat(commons.store.directory, name, 0);
}

static void remove_directory(void)
{
	rmdir(directory);
}

static int set_up(void)
{
	int file = memfd_create("fuzzed", MFD_ALLOW_SEALING);

	if (ftruncate(file, CHANNEL_BYTES) != 0 || fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK) != 0 ||
	    !mkdtemp(directory))
		abort();
	atexit(remove_directory);
	channel = mmap(NULL, CHANNEL_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	commons.charter.founder_pid = getpid();
	sprintf(commons.charter.pattern, "%s/app.hw", directory);
	hw_settings_parse(&settings, "max_size:1M");
	hw_store_open(&commons.store, &commons.charter, settings.max_total_bytes);
	return file;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct hw_greeting greeting = { .program = "host" };
	static int file;
	struct hw_member member;

	file = file ?: set_up();

	/* The sanitizers' shadow memory is too vast to count, so the census has no list of
	 * mappings. */
	int handles[HW_HANDLES] = {
		dup(file), -1, -1, open("/proc/self/pagemap", O_RDONLY), -1, -1
	};
	fill_soundly();
	scribble(data, size / 2);
	hw_member_init(&member, &commons, getpid());
	hw_member_greet(&member, &greeting, handles);

	scribble(data + size / 2, size - size / 2);
	channel->requests |= HW_REQUEST_SNAPSHOT | HW_REQUEST_LEDGER;
	if (member.snapshots)
		member.snapshots->kernel.crowded = true;
	if (hw_member_bell(&member))
		hw_member_visit(&member);

	commons.folding = (struct hw_folding){ &commons.store,         &settings, getpid(),
					       { UINT_MAX, UINT_MAX }, NULL,      0 };
	hw_folding_offer(&commons.folding, &member.view, 1, &member.process, false);
	hw_folding_close(&commons.folding);
	hw_member_bury(&member, SIGKILL);
	check_recording("app.hw");
	check_recording("app.hw" HW_FOLDED_SUFFIX);
	return 0;
}
