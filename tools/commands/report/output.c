#include "tools/commands/report/output.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/recording_file.h"

void hw_output_check(const char *path, const struct hw_query *query)
{
	struct stat output, input;

	if (strcmp(path, "-") == 0 || stat(path, &output) != 0)
		return;
	if (S_ISDIR(output.st_mode))
		hw_die("cannot write %s: %s", path, strerror(EISDIR));
	if (!S_ISREG(output.st_mode))
		return;
	if (hw_path_is_recording(path))
		hw_die("-o %s would overwrite a recording", path);
	for (size_t i = 0; i < query->path_count; i++)
		if (stat(query->paths[i], &input) == 0 && input.st_dev == output.st_dev &&
		    input.st_ino == output.st_ino)
			hw_die("-o %s would overwrite an input", path);
}

/* Closes it too. Returns 0 or an errno. */
static int write_all(FILE *out, const char *bytes, size_t count)
{
	if (!out)
		return errno;

	int error = fwrite(bytes, 1, count, out) == count ? 0 : errno;
	return fclose(out) == 0 ? error : error ?: errno;
}

static int replace(const char *path, mode_t mode, const char *bytes, size_t count)
{
	const char *name = basename(path);
	char *draft = hw_format("%.*s.heapwhy-XXXXXX", (int)(name - path), path);
	sigset_t all, before;

	/* Ctrl-C waits, so that it leaves no draft; and a file too large is an error like another.
	 */
	signal(SIGXFSZ, SIG_IGN);
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	int descriptor = mkstemp(draft), error = descriptor < 0 ? errno : 0;
	if (!error) {
		fchmod(descriptor, mode);
		error = write_all(fdopen(descriptor, "w"), bytes, count);
		if (!error && rename(draft, path) != 0)
			error = errno;
		if (error)
			unlink(draft);
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	free(draft);
	return error;
}

void hw_output_write(const char *path, const char *bytes, size_t count)
{
	struct stat status;
	mode_t mask = umask(0);
	int error;

	umask(mask);
	if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0) {
		fwrite(bytes, 1, count, stdout);
		error = hw_finish_output(0);
	} else if (stat(path, &status) != 0) {
		error = replace(path, 0666 & ~mask, bytes, count);
	} else if (S_ISREG(status.st_mode)) {
		char *target = realpath(path, NULL);

		error = target ? replace(target, status.st_mode & 0777, bytes, count) : errno;
		free(target);
	} else {
		error = write_all(fopen(path, "we"), bytes, count);
	}
	if (error)
		hw_die("cannot write %s: %s", path, strerror(error));
}
