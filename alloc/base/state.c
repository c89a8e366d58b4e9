#include "alloc/base/state.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "alloc/channel/channel.h"

#define LINE_BYTES 512
#define PREFIX "heapwhy: "

__thread struct hw_thread hw_thread;
struct hw_settings hw_settings;
_Alignas(HW_MOST_PAGE_BYTES) bool hw_tracking_page[HW_MOST_PAGE_BYTES];

static struct stat first_stderr;
static bool stopped, pending;
static char pending_line[LINE_BYTES];

void hw_start_tracking(void)
{
	syscall(SYS_madvise, hw_tracking_page, HW_PAGE_BYTES, MADV_WIPEONFORK);
	HW_STORE(hw_tracking, true);
}

void hw_say_init(void)
{
	/* The command that attached does the talking. */
	if (!hw_is_late_copy())
		fstat(STDERR_FILENO, &first_stderr);
}

static void format_line(char line[LINE_BYTES], const char *format, va_list arguments)
{
	size_t length = sizeof PREFIX - 1;

	memcpy(line, PREFIX, length);
	vsnprintf(line + length, LINE_BYTES - length - 1, format, arguments);
	for (; line[length]; length++) {
		unsigned char byte = (unsigned char)line[length],
			      next = (unsigned char)line[length + 1];

		if (byte == 0xc2 && next >= 0x80 && next < 0xa0)
			line[length + 1] = line[length] = '?';
		else if (byte < ' ' || byte == 0x7f)
			line[length] = '?';
	}
	line[length] = '\n';
	line[length + 1] = '\0';
}

/* Raw system calls, since malloc must not become a cancellation point. */
static void write_line(const char *line)
{
	struct pollfd ready = { .fd = STDERR_FILENO, .events = POLLOUT };
	const struct timespec no_wait = { 0, 0 };
	struct stat now;
	sigset_t ours, before;

	if (fstat(STDERR_FILENO, &now) || now.st_ino != first_stderr.st_ino ||
	    now.st_dev != first_stderr.st_dev)
		return;
	if (HW_POLL_NOW(&ready) != 1 || ready.revents != POLLOUT)
		return;

	/* The write may raise a signal that would stop or kill the host. */
	sigemptyset(&ours);
	sigaddset(&ours, SIGPIPE);
	sigaddset(&ours, SIGXFSZ);
	sigaddset(&ours, SIGTTOU);
	pthread_sigmask(SIG_BLOCK, &ours, &before);
	if (syscall(SYS_write, STDERR_FILENO, line, strlen(line)) < 0 &&
	    (errno == EPIPE || errno == EFBIG))
		syscall(SYS_rt_sigtimedwait, &ours, NULL, &no_wait, _NSIG / 8);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void hw_say(const char *format, ...)
{
	char line[LINE_BYTES];
	va_list arguments;

	va_start(arguments, format);
	format_line(line, format, arguments);
	va_end(arguments);
	write_line(line);
}

void hw_stop(const char *format, ...)
{
	va_list arguments;

	if (HW_SWAP(stopped, true))
		return;
	va_start(arguments, format);
	format_line(pending_line, format, arguments);
	va_end(arguments);
	HW_STORE(pending, true);
	if (!HW_SWAP(hw_tracking, false) || !hw_channel)
		return;
	if (hw_is_late_copy())
		snprintf(hw_channel->problem, sizeof hw_channel->problem, "%.*s",
			 (int)strcspn(hw_stop_reason(), "\n"), hw_stop_reason());
	HW_STORE(hw_channel->has_stopped, true);
}

const char *hw_stop_reason(void)
{
	return HW_LOAD(stopped) ? pending_line + sizeof PREFIX - 1 : NULL;
}

void hw_say_pending(void)
{
	int saved_errno = errno;

	if (HW_LOAD(pending) && HW_SWAP(pending, false))
		write_line(pending_line);
	errno = saved_errno;
}

void hw_say_forget_pending(void)
{
	pending = false;
}
