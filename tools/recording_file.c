#include "tools/recording_file.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "stats/format/head.h"
#include "tools/cli.h"

/* An NFS client may keep a write for 35 s, and another its view of the file for 60 s. */
#define LONGEST_DELAY_SECONDS 120
#define RECENT_SNAPSHOTS 16

static const char *const limits[] = {
	[HW_EXCESS_DEPTH] = "128 frames in a stack",
	[HW_EXCESS_MODULES] = "16,384 modules",
	[HW_EXCESS_DEFINITIONS] = "4,194,304 frames, stacks or sources",
	[HW_EXCESS_SNAPSHOTS] = "4,194,304 snapshots",
	[HW_EXCESS_NAMES] = "16,777,216 names",
	[HW_EXCESS_LABELS] = "4,096 labels",
	[HW_EXCESS_MARKS] = "65,536 marks",
};

static bool refuse(struct hw_recording_file *file, const char *problem)
{
	snprintf(file->problem, sizeof file->problem, "%s", problem);
	return false;
}

/* Stops early if the first bytes are not a recording's. Returns 0 or an errno. */
static int read_all(int descriptor, uint8_t **bytes, size_t *count)
{
	struct stat status;
	size_t capacity = 4096;

	if (fstat(descriptor, &status) != 0)
		return errno;
	*bytes = hw_need(malloc(capacity));
	for (;;) {
		ssize_t got = read(descriptor, *bytes + *count, capacity - *count);

		if (got <= 0)
			return got < 0 ? errno : 0;
		*count += (size_t)got;
		uint32_t version = hw_wire_version(*bytes, *count);
		if (*count >= HW_FILE_HEADER_BYTES && (version == 0 || version > HW_FORMAT_VERSION))
			return 0;
		if (*count > HW_MAX_FILE_BYTES || (uint64_t)status.st_size > HW_MAX_FILE_BYTES)
			return EFBIG;
		if (*count == capacity) {
			capacity = (size_t)status.st_size >= capacity
					   ? (size_t)status.st_size + 4096
					   : 2 * capacity;
			*bytes = hw_need(realloc(*bytes, capacity));
		}
	}
}

/* Thinning replaces the file, and the writer then lets go of the one that we opened. */
static bool was_replaced(int descriptor, const char *path)
{
	struct stat opened, named;

	return fstat(descriptor, &opened) == 0 && S_ISREG(opened.st_mode) && opened.st_nlink == 0 &&
	       stat(path, &named) == 0 && named.st_ino != opened.st_ino;
}

/* Since its last write; or for ever, if the lock tells all. */
static double idle_seconds_of(int descriptor, enum hw_locks locks)
{
	struct stat status;

	if (locks == HW_LOCKS_SHARED || fstat(descriptor, &status) != 0 ||
	    (locks == HW_LOCKS_UNKNOWN && !hw_head_is_remote(descriptor)))
		return INFINITY;
	return fabs(difftime(time(NULL), status.st_mtime));
}

/* On the server's own disk. A copy would look as fresh, so the recording's own clock decides. */
static double idle_seconds_at_client(const struct hw_recording *recording)
{
	double last = (double)recording->facts[HW_FACT_START_UNIX_SECONDS] +
		      recording->snapshot_seconds[recording->snapshot_count - 1];

	return recording->facts[HW_FACT_REMOTE_FILE] ? fabs((double)time(NULL) - last) : INFINITY;
}

/* It tells of no end, and is not overdue by its own pace. */
static bool seems_to_go_on(const struct hw_recording *recording, double idle_seconds)
{
	const double *seconds = recording->snapshot_seconds;
	double interval = 0;

	for (size_t i = recording->snapshot_count - 1;
	     i > 0 && i + RECENT_SNAPSHOTS >= recording->snapshot_count; i--)
		interval = fmax(interval, seconds[i] - seconds[i - 1]);
	return recording->ending == HW_ENDED_CUT && !recording->facts[HW_FACT_KILL_SIGNAL] &&
	       idle_seconds < LONGEST_DELAY_SECONDS + 2 * interval;
}

static int load(struct hw_recording_file *file, const char *path, enum hw_locks locks,
		uint8_t **bytes, double *idle_seconds)
{
	for (;;) {
		int descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO)
							: open(path, O_RDONLY | O_CLOEXEC);

		if (descriptor < 0)
			return errno;
		/* Asked first, so that a process that ends meanwhile is seen with its end record.
		 */
		file->being_written = hw_head_stays_locked(descriptor);
		bool stale = !file->being_written && was_replaced(descriptor, path);
		int error = stale ? 0 : read_all(descriptor, bytes, &file->bytes);
		*idle_seconds = idle_seconds_of(descriptor, locks);
		close(descriptor);
		if (!stale)
			return error;
	}
}

static bool load_and_parse(struct hw_recording_file *file, const char *path, enum hw_locks locks)
{
	struct hw_recording *recording = &file->recording;
	uint8_t *bytes = NULL;
	double idle_seconds = INFINITY;

	*file = (struct hw_recording_file){ .bytes = 0 };
	int error = load(file, path, locks, &bytes, &idle_seconds);
	recording->bytes = bytes;
	if (error)
		return refuse(file, error == EFBIG ? "it is larger than a recording can be, 1 GiB"
						   : strerror(error));

	error = hw_recording_parse(recording, bytes, file->bytes);
	if (error == -EINVAL)
		return refuse(file, file->bytes ? "it is not a heapwhy recording"
						: "it is empty, and not a heapwhy recording");
	if (error == -EPROTONOSUPPORT)
		snprintf(file->problem, sizeof file->problem,
			 "it has the newer format version %u, and this heapwhy reads up to version "
			 "%d",
			 recording->version, HW_FORMAT_VERSION);
	else if (error == -E2BIG)
		snprintf(file->problem, sizeof file->problem, "it is beyond the limit of %s",
			 limits[recording->exceeded]);
	else if (error)
		refuse(file, strerror(-error));
	else if (recording->snapshot_count == 0)
		refuse(file, recording->damaged ? "it is damaged before its first snapshot"
						: "it is cut off before its first snapshot");
	else if (locks != HW_LOCKS_SHARED)
		file->being_written |= seems_to_go_on(
			recording,
			isinf(idle_seconds) ? idle_seconds_at_client(recording) : idle_seconds);
	return !*file->problem;
}

bool hw_recording_file_read_with(struct hw_recording_file *file, const char *path,
				 enum hw_locks locks)
{
	if (load_and_parse(file, path, locks))
		return true;
	hw_recording_file_free(file);
	return false;
}

bool hw_recording_file_read(struct hw_recording_file *file, const char *path)
{
	return hw_recording_file_read_with(file, path, HW_LOCKS_SHARED);
}

void hw_recording_file_free(struct hw_recording_file *file)
{
	free((void *)file->recording.bytes);
	hw_recording_free(&file->recording);
	file->recording = (struct hw_recording){ .bytes = NULL };
}

const char *hw_recording_file_ending(const struct hw_recording_file *file)
{
	if (file->recording.ending == HW_ENDED_EXIT)
		return "exit";
	return file->recording.ending == HW_ENDED_DURATION ||
			       (file->being_written && !file->recording.damaged)
		       ? "running"
		       : "cut";
}

static bool has_magic(int descriptor)
{
	char magic[HW_MAGIC_BYTES];

	return read(descriptor, magic, sizeof magic) == sizeof magic &&
	       memcmp(magic, HW_MAGIC, sizeof magic) == 0;
}

static bool glance(const char *path, bool (*test)(int descriptor))
{
	int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	bool passes = descriptor >= 0 && test(descriptor);

	if (descriptor >= 0)
		close(descriptor);
	return passes;
}

bool hw_path_is_recording(const char *path)
{
	return glance(path, has_magic);
}

bool hw_path_is_being_written(const char *path)
{
	return glance(path, hw_head_is_locked);
}
