#include "tools/commands/tune/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/cli.h"

#define PATIENCE_MS 1000
#define MOST_BYTES ((off_t)1 << 30)

const char *hw_tune_temporary_directory(void)
{
	const char *directory = getenv("TMPDIR");

	return directory && *directory ? directory : P_tmpdir;
}

static int has_input(void)
{
	return poll(&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, PATIENCE_MS);
}

static int copy_input(void)
{
	char *path = hw_format("%s/heapwhy-input-XXXXXX", hw_tune_temporary_directory());
	int copy = mkostemp(path, O_CLOEXEC);
	char bytes[65536];
	bool warned = false;

	if (copy < 0)
		hw_die("cannot keep standard input in %s: %s", hw_tune_temporary_directory(),
		       strerror(errno));
	unlink(path);
	free(path);
	for (ssize_t count = 1; count > 0;) {
		if (!warned && (warned = !has_input()))
			hw_warn("waiting for the end of standard input, which every run will be "
				"given");
		count = read(STDIN_FILENO, bytes, sizeof bytes);
		errno = count < 0 ? errno : ENOSPC;
		if (count < 0 || write(copy, bytes, (size_t)count) != count)
			hw_die("cannot keep standard input: %s", strerror(errno));
		if (lseek(copy, 0, SEEK_CUR) > MOST_BYTES)
			hw_die("standard input is a pipe of more than 1 GiB; redirect it from a "
			       "file");
	}
	return copy;
}

struct hw_tune_input hw_tune_input_keep(void)
{
	struct stat status;

	if (fstat(STDIN_FILENO, &status) != 0) {
		/* It is closed, and the next descriptor that we open must not take its place. */
		open("/dev/null", O_RDONLY);
		return (struct hw_tune_input){ -1, 0 };
	}
	if (S_ISREG(status.st_mode))
		return (struct hw_tune_input){ STDIN_FILENO, lseek(STDIN_FILENO, 0, SEEK_CUR) };
	if (!S_ISFIFO(status.st_mode) && !S_ISSOCK(status.st_mode))
		return (struct hw_tune_input){ -1, 0 };
	if (has_input())
		return (struct hw_tune_input){ copy_input(), 0 };
	hw_warn("warning: nothing came on standard input in a second, so the runs get none");
	return (struct hw_tune_input){ -1, 0 };
}

int hw_tune_input_rewind(const struct hw_tune_input *input)
{
	if (input->descriptor >= 0)
		lseek(input->descriptor, input->start, SEEK_SET);
	return input->descriptor;
}
