#include "tools/symbols/append.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define COMPARED_BYTES 512

/* A recording begins with its pid and start time, so a later one at the same path differs there. */
static bool is_as_read(int descriptor, const struct stat *status,
		       const struct hw_recording_file *file)
{
	uint8_t start[COMPARED_BYTES];
	size_t count = file->bytes < sizeof start ? file->bytes : sizeof start;

	return (size_t)status->st_size == file->bytes &&
	       pread(descriptor, start, count, 0) == (ssize_t)count &&
	       memcmp(start, file->recording.bytes, count) == 0;
}

static int write_at(int descriptor, size_t offset, const void *bytes, size_t count)
{
	if (lseek(descriptor, (off_t)offset, SEEK_SET) < 0)
		return -errno;
	return hw_sink_descriptor(&descriptor, bytes, count);
}

/* The bytes take the place of a partial record, if the file ends with one. */
static int replace_tail(int descriptor, const struct hw_recording_file *file, const char *bytes,
			size_t count)
{
	size_t whole = file->recording.whole_bytes;
	sigset_t all, before;

	sigfillset(&all);
	signal(SIGXFSZ, SIG_IGN);
	sigprocmask(SIG_BLOCK, &all, &before);
	int error = write_at(descriptor, whole, bytes, count);
	if (ftruncate(descriptor, (off_t)(error ? file->bytes : whole + count)) != 0)
		error = error ?: -errno;
	if (error)
		write_at(descriptor, whole, file->recording.bytes + whole, file->bytes - whole);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return error;
}

const char *hw_append_records(const struct hw_recording_file *file, const char *path,
			      const char *bytes, size_t count)
{
	int descriptor = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	const char *problem = NULL;
	struct stat status;

	if (descriptor < 0)
		return strerror(errno);
	/* Not the writer's kind of lock, which would turn a restarted service away from its path.
	 */
	if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
		problem = "another command is adding to it";
	} else if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
		problem = "it is not a regular file";
	} else if (!is_as_read(descriptor, &status, file)) {
		problem = "it changed while it was being read";
	} else {
		int error = replace_tail(descriptor, file, bytes, count);

		problem = error ? strerror(-error) : NULL;
		/* The time goes on saying when the process last wrote. */
		futimens(descriptor, (struct timespec[]){ status.st_atim, status.st_mtim });
	}
	close(descriptor);
	return problem;
}
