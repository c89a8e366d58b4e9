#include "tools/recorder/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "stats/format/head.h"
#include "tools/recorder/keeping.h"

#define LEAST_SLICE_BYTES (128 << 10)
/* Thinning reads the file twice, and must be done before the last quarter has filled. */
#define SLICE_PER_BYTE_APPENDED 12
/* For what `run` adds after the process has died. */
#define SPARE_BYTES 64
/* A file that is full with no more than these has no room for detail at its ends. */
#define FEW_SNAPSHOTS 48
#define MOST_PASSES 4
#define ENDS_PER_SWEEP 32

static bool fail(struct hw_output *output, const char *deed, const char *reason)
{
	if (!output->has_failed)
		snprintf(output->problem, sizeof output->problem, "cannot %s %.150s%.100s: %s; %s",
			 deed, output->store->path, output->name, reason,
			 output->bytes ? "recording stopped" : "not recording");
	output->has_failed = true;
	return false;
}

static void set_bytes(struct hw_output *output, uint64_t bytes)
{
	output->store->live_bytes += bytes - output->bytes;
	output->bytes = bytes;
}

static int begin_thinning(struct hw_output *output)
{
	struct stat status;

	if (fstat(output->file, &status) != 0)
		return -errno;
	snprintf(output->copy_name, sizeof output->copy_name, ".heapwhy.%ju.tmp",
		 (uintmax_t)status.st_ino);
	unlinkat(output->store->directory, output->copy_name, 0);

	uint32_t bucket_count = output->catalogue.bucket_count;
	void *memory = calloc(1, hw_thin_memory_bytes(bucket_count));
	int copy = memory ? hw_store_create(output->store, output->copy_name) : -ENOMEM;
	if (copy < 0) {
		free(memory);
		return copy;
	}
	output->thin = hw_thin_begin(
		memory, &(struct hw_thin_job){ output->file, copy, output->bytes, output->snapshots,
					       output->last_us, bucket_count,
					       output->snapshots < FEW_SNAPSHOTS });
	return 0;
}

static int finish_thinning(struct hw_output *output)
{
	int directory = output->store->directory;

	if (renameat(directory, output->copy_name, directory, output->name) != 0)
		return -errno;
	close(output->file);
	output->file = output->thin->output;
	set_bytes(output, output->thinned_bytes = output->thin->bytes_written);
	output->snapshots = output->thin->snapshots_kept;
	/* If little was freed, do not start over at once. */
	output->thin_at_bytes =
		MAX(output->most_bytes / 4 * 3, (output->bytes + output->most_bytes) / 2);
	free(output->thin);
	output->thin = NULL;
	return 0;
}

static bool thin(struct hw_output *output, uint64_t slice_bytes)
{
	int result = (output->thin ? 0 : begin_thinning(output))
			     ?: hw_thin_step(output->thin, slice_bytes);

	if (result > 0 && output->thin)
		result = finish_thinning(output);
	output->bytes_at_last_slice = output->bytes;
	return result == 0 || fail(output, "thin", strerrordesc_np(-result));
}

/* The one that thinning would free most of, or NULL if none has grown by `share` since it was
 * thinned. */
static struct hw_output *ripest(const struct hw_store *store, double share)
{
	struct hw_output *best = NULL;

	for (struct hw_output *at = store->outputs; at; at = at->next)
		if (!at->has_failed && at->snapshots > 0 &&
		    (double)at->bytes > (1 + share) * (double)at->thinned_bytes &&
		    (!best || at->bytes - at->thinned_bytes > best->bytes - best->thinned_bytes))
			best = at;
	return best;
}

static bool exceeds(const struct hw_store *store, uint64_t most_bytes)
{
	return store->live_bytes + store->ended_bytes > most_bytes;
}

/*
 * The last quarter of max_total_size is for the copy that thinning makes. Room is made by old
 * detail of the live files once they have over half of the rest, and otherwise by the ended ones.
 */
static bool make_family_room(struct hw_store *store, uint64_t bytes)
{
	uint64_t most_bytes = store->most_bytes / 4 * 3, goal_bytes = most_bytes / 16 * 15;

	most_bytes -= MIN(bytes, most_bytes);
	goal_bytes -= MIN(bytes, goal_bytes);
	if (!exceeds(store, most_bytes))
		return true;
	for (struct hw_output *output; store->live_bytes > most_bytes / 2 &&
				       exceeds(store, goal_bytes) &&
				       (output = ripest(store, 0.25));)
		thin(output, UINT64_MAX);
	if (exceeds(store, goal_bytes))
		hw_keeping_sweep(store, goal_bytes - MIN(store->live_bytes, goal_bytes));
	/* A small gain is better than an end to recording. */
	for (struct hw_output *output;
	     exceeds(store, most_bytes) && (output = ripest(store, 0.02));)
		thin(output, UINT64_MAX);
	return !exceeds(store, most_bytes);
}

static bool make_room(struct hw_output *output, uint64_t bytes)
{
	for (int passes = 0; output->bytes + bytes > output->most_bytes; passes++)
		if (passes == MOST_PASSES || !thin(output, UINT64_MAX))
			return fail(output, "write", "its stacks alone fill max_size");
	return make_family_room(output->store, bytes) ||
	       fail(output, "write", "the family's recordings fill max_total_size");
}

static int append(void *context, const uint8_t *bytes, size_t count)
{
	struct hw_output *output = context;

	if (!make_room(output, count + SPARE_BYTES) || output->has_failed)
		return -EFBIG;

	int error = hw_sink_descriptor(&output->file, bytes, count);
	if (error)
		fail(output, "write", strerrordesc_np(-error));
	set_bytes(output, output->bytes + count);
	return error;
}

static const char *refusal(int error)
{
	return error == -ELOOP    ? "it is a symbolic link"
	       : error == -ENODEV ? "it is not a regular file"
	       : error == -EBUSY  ? "another process is recording to it"
	       : error == -EEXIST ? "it is there already, and is not a recording"
				  : strerrordesc_np(-error);
}

bool hw_output_open(struct hw_output *output, struct hw_store *store, const char *name,
		    const char *other_name, uint64_t most_bytes)
{
	output->store = store;
	output->most_bytes = most_bytes;
	output->thin_at_bytes = most_bytes / 4 * 3;
	output->file = hw_store_claim(store, name);
	if (other_name && output->file == -EEXIST)
		snprintf(
			output->problem, sizeof output->problem,
			"%.150s%.100s is not a recording, and is left as it is; recording to %.80s",
			store->path, name, other_name);
	if (other_name && (output->file == -EBUSY || output->file == -EEXIST))
		output->file = hw_store_claim(store, name = other_name);
	snprintf(output->name, sizeof output->name, "%s", name);
	if (output->file < 0) {
		fail(output, "write", refusal(output->file));
		output->store = NULL;
		return false;
	}
	output->next = store->outputs;
	store->outputs = output;
	store->output_count++;
	hw_store_hold(store, output->pid, true);
	output->catalogue.encoder = &output->encoder;
	hw_encoder_init(&output->encoder, append, output);
	return true;
}

void hw_output_write_head(struct hw_output *output, uint64_t facts[HW_FACTS],
			  const uint64_t slabs[HW_CLASSES][HW_SLAB_COLUMNS])
{
	facts[HW_FACT_NAME_KEY] = hw_store_key(output->store, output->name);
	facts[HW_FACT_REMOTE_FILE] = hw_head_is_remote(output->file);
	hw_encode_file_header(&output->encoder);
	for (enum hw_fact fact = 0; fact < HW_FACTS; fact++)
		hw_encode_row(&output->encoder, HW_TABLE_FACTS, fact, &facts[fact]);
	for (unsigned size_class = 0; size_class < HW_CLASSES; size_class++)
		if (slabs[size_class][HW_SLAB_REGIONS])
			hw_encode_row(&output->encoder, HW_TABLE_SLABS, size_class,
				      slabs[size_class]);
}

static void write_changes(struct hw_encoder *encoder, enum hw_table table, size_t rows,
			  const uint64_t *now, uint64_t *written)
{
	size_t columns = hw_table_columns(table);

	for (size_t row = 0; row < rows; row++)
		if (memcmp(now + row * columns, written + row * columns, columns * sizeof *now) !=
		    0)
			hw_encode_row(encoder, table, row, now + row * columns);
	memcpy(written, now, rows * columns * sizeof *now);
}

void hw_output_write_snapshot(struct hw_output *output, int64_t age_ns,
			      const uint64_t gauges[HW_GAUGES], const struct hw_heap_tables *tables)
{
	uint64_t age_us = (uint64_t)age_ns / 1000;

	write_changes(&output->encoder, HW_TABLE_BINS, HW_CLASSES, (const uint64_t *)tables->bins,
		      (uint64_t *)output->tables.bins);
	write_changes(&output->encoder, HW_TABLE_ARENAS, HW_ARENAS,
		      (const uint64_t *)tables->arenas, (uint64_t *)output->tables.arenas);
	write_changes(&output->encoder, HW_TABLE_GAUGES, HW_GAUGES, gauges, output->gauges);
	hw_encode_numbers(&output->encoder, HW_RECORD_SNAPSHOT, &age_us, 1);
	hw_encoder_flush(&output->encoder);
	output->snapshots++;
	output->last_us = age_us;
}

void hw_output_tend(struct hw_output *output)
{
	struct stat status;

	if (output->has_failed)
		return;
	if (fstat(output->file, &status) == 0 && status.st_nlink == 0)
		fail(output, "write", "it was removed");
	else if (output->thin)
		thin(output,
		     LEAST_SLICE_BYTES + SLICE_PER_BYTE_APPENDED *
						 (output->bytes - output->bytes_at_last_slice));
	else if (output->bytes >= output->thin_at_bytes ||
		 output->snapshots >= HW_MAX_SNAPSHOTS / 2)
		thin(output, LEAST_SLICE_BYTES);
}

void hw_output_close(struct hw_output *output, bool keep)
{
	struct hw_store *store = output->store;

	if (!store)
		return;

	struct hw_output **link = &store->outputs;
	while (*link != output)
		link = &(*link)->next;
	*link = output->next;
	store->output_count--;
	if (output->thin) {
		unlinkat(store->directory, output->copy_name, 0);
		close(output->thin->output);
		free(output->thin);
	}
	if (!keep || output->bytes == 0)
		unlinkat(store->directory, output->name, 0);
	store->live_bytes -= output->bytes;
	store->ended_bytes += keep ? output->bytes : 0;
	/* While its lock keeps this one out of the sweep. */
	if (keep && ++store->ends_since_sweep >= ENDS_PER_SWEEP) {
		hw_keeping_sweep(store, UINT64_MAX);
		store->ended_bytes += output->bytes;
	}
	close(output->file);
	hw_store_hold(store, output->pid, false);
	hw_catalogue_free(&output->catalogue);
	output->store = NULL;
}
