#include "alloc/recorder/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "alloc/base/state.h"
#include "alloc/recorder/role.h"

#define OPEN_FLAGS (O_RDWR | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY)
#define LEAST_SLICE_BYTES (128 << 10)
/* Thinning reads the file twice, and must be done before the last quarter has filled. */
#define SLICE_PER_BYTE_APPENDED 12
/* For what `run` adds after the process has died. */
#define SPARE_BYTES 64

static const char *name_of(const struct hw_output *output)
{
	return strrchr(output->path, '/') + 1;
}

static bool fail(const struct hw_output *output, const char *reason)
{
	hw_stop("cannot write %.300s: %s; %s", output->path, reason,
		output->bytes ? "recording stopped" : "not recording");
	return false;
}

/* False only if another process holds it. A file system without locks is no reason to stop. */
static bool lock(int file)
{
	struct flock whole = { .l_type = F_WRLCK };

	return fcntl(file, F_OFD_SETLK, &whole) == 0 || (errno != EAGAIN && errno != EACCES);
}

static int open_directory(struct hw_output *output)
{
	char directory[PATH_MAX];

	snprintf(directory, sizeof directory, "%.*s", (int)(name_of(output) - output->path),
		 output->path);
	output->directory = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
	return output->directory < 0 ? -errno : 0;
}

/* The recording of a killed service is the one that matters, and its restart must not erase it. */
static int clear_away(struct hw_output *output, bool empty)
{
	char kept[PATH_MAX];

	if (empty || hw_role_judge(output->file) != HW_PREDECESSOR_PRECIOUS)
		return unlinkat(output->directory, name_of(output), 0);
	snprintf(kept, sizeof kept, "%s.prev", name_of(output));
	return renameat(output->directory, name_of(output), output->directory, kept);
}

/* Returns 0, -EBUSY if a live process has the file, -EAGAIN to be called again, or an error. */
static int try_claim(struct hw_output *output)
{
	struct stat named, opened;

	if (fstatat(output->directory, name_of(output), &named, AT_SYMLINK_NOFOLLOW) == 0 &&
	    !S_ISREG(named.st_mode))
		return S_ISLNK(named.st_mode) ? -ELOOP : -ENODEV;
	output->file = openat(output->directory, name_of(output), OPEN_FLAGS | O_CREAT, 0600);
	if (output->file < 0)
		return -errno;

	int error = -EAGAIN;
	if (!lock(output->file)) {
		error = -EBUSY;
	} else if (fstat(output->file, &opened) == 0 && S_ISREG(opened.st_mode) &&
		   fstatat(output->directory, name_of(output), &named, AT_SYMLINK_NOFOLLOW) == 0 &&
		   named.st_ino == opened.st_ino) {
		/* Another user's file, or one with a second name, could be a trap. Ours is new. */
		if (opened.st_size == 0 && opened.st_nlink == 1 &&
		    (opened.st_uid == geteuid() || output->cleared)) {
			fchmod(output->file, 0600);
			output->inode = opened.st_ino;
			return 0;
		}
		if (clear_away(output, opened.st_size == 0) != 0)
			error = -errno;
		output->cleared = true;
	}
	close(output->file);
	return error;
}

static int claim(struct hw_output *output, bool as_owner)
{
	int error = -EAGAIN;

	hw_role_path(output->path, as_owner);
	if (open_directory(output))
		return -errno;
	for (int tries = 0; tries < 8 && error == -EAGAIN; tries++)
		error = try_claim(output);
	return error;
}

bool hw_output_open(struct hw_output *output)
{
	output->bytes = output->snapshots = output->last_us = output->bucket_count = 0;
	output->thin = NULL;
	output->thin_at_bytes = hw_settings.max_bytes / 4 * 3;

	int error = claim(output, !hw_role.is_child);
	if (error == -EBUSY && !hw_role.is_child)
		error = claim(output, false);
	if (error == -ELOOP)
		return fail(output, "it is a symbolic link");
	if (error == -ENODEV)
		return fail(output, "it is not a regular file");
	if (error == -EBUSY)
		return fail(output, "another process is recording to it");
	return !error || fail(output, strerrordesc_np(-error));
}

bool hw_output_reopen(struct hw_output *output)
{
	struct stat status;

	if (open_directory(output) ||
	    (output->file = openat(output->directory, name_of(output), OPEN_FLAGS)) < 0)
		return fail(output, strerrordesc_np(errno));
	return (fstat(output->file, &status) == 0 && status.st_ino == output->inode &&
		lock(output->file)) ||
	       fail(output, "it was replaced");
}

void hw_output_leave(struct hw_output *output)
{
	if (output->thin)
		unlinkat(output->directory, output->copy_name, 0);
	output->thin = NULL;
	hw_scratch_close(&output->scratch);
}

/* A file that is full with no more than these has no room for detail at its ends. */
#define FEW_SNAPSHOTS 48

static int begin_thinning(struct hw_output *output)
{
	void *memory =
		hw_scratch_open(&output->scratch, hw_thin_memory_bytes(output->bucket_count));

	if (!memory)
		return -ENOMEM;
	snprintf(output->copy_name, sizeof output->copy_name, ".heapwhy.%ju.tmp",
		 (uintmax_t)output->inode);
	unlinkat(output->directory, output->copy_name, 0);
	int copy =
		openat(output->directory, output->copy_name, OPEN_FLAGS | O_CREAT | O_EXCL, 0600);
	if (copy < 0)
		return -errno;
	lock(copy);
	output->thin = hw_thin_begin(
		memory, &(struct hw_thin_job){ output->file, copy, output->bytes, output->snapshots,
					       output->last_us, output->bucket_count,
					       output->snapshots < FEW_SNAPSHOTS });
	output->bytes_at_last_slice = output->bytes;
	return 0;
}

static int finish_thinning(struct hw_output *output)
{
	struct stat status;

	if (fstat(output->thin->output, &status) != 0 ||
	    renameat(output->directory, output->copy_name, output->directory, name_of(output)) != 0)
		return -errno;
	close(output->file);
	output->file = output->thin->output;
	output->inode = status.st_ino;
	output->bytes = output->thin->bytes_written;
	output->snapshots = output->thin->snapshots_kept;
	/* If little was freed, do not start over at once. */
	output->thin_at_bytes =
		MAX(hw_settings.max_bytes / 4 * 3, (output->bytes + hw_settings.max_bytes) / 2);
	output->thin = NULL;
	hw_scratch_close(&output->scratch);
	return 0;
}

static bool thin(struct hw_output *output, uint64_t slice_bytes)
{
	int result = (output->thin ? 0 : begin_thinning(output))
			     ?: hw_thin_step(output->thin, slice_bytes);

	if (result > 0)
		result = finish_thinning(output);
	output->bytes_at_last_slice = output->bytes;
	if (result < 0)
		hw_stop("cannot thin %.300s to keep it under max_size: %s; recording stopped",
			output->path, strerrordesc_np(-result));
	return result == 0;
}

int hw_output_append(void *context, const uint8_t *bytes, size_t count)
{
	struct hw_output *output = context;

	for (int passes = 0; output->bytes + count + SPARE_BYTES > hw_settings.max_bytes;
	     passes++) {
		if (passes == 4)
			fail(output, "its stacks alone fill max_size");
		if (passes == 4 || !thin(output, UINT64_MAX))
			return -EFBIG;
	}

	int error = hw_sink_descriptor(&output->file, bytes, count);
	if (error)
		fail(output, strerrordesc_np(-error));
	output->bytes += count;
	return error;
}

void hw_output_tend(struct hw_output *output)
{
	struct stat status;

	if (fstat(output->file, &status) == 0 && status.st_nlink == 0)
		fail(output, "it was removed");
	else if (output->thin)
		thin(output,
		     LEAST_SLICE_BYTES + SLICE_PER_BYTE_APPENDED *
						 (output->bytes - output->bytes_at_last_slice));
	else if (output->bytes >= output->thin_at_bytes ||
		 output->snapshots >= HW_MAX_SNAPSHOTS / 2)
		thin(output, LEAST_SLICE_BYTES);
}
