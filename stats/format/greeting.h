/*
 * stats/format/greeting.h: how a process finds its family's recorder and hands it a channel.
 *
 * The recorder listens on an abstract socket for each member, named after its pid. A new program
 * tries its own pid and then its ancestors', so nothing is added to the environment.
 */
#pragma once
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/un.h>

#define HW_RECORDER_NAME "heapwhy-record"
/* The descriptor on which a new recorder finds its first member's socket. */
#define HW_FIRST_SOCKET 3

/*
 * The kernel checks the right to the files of /proc as they are opened, so a process opens its own
 * before it can change its user. The last is for glibc's heap. Scans borrow the last four back.
 */
enum hw_handle {
	HW_HANDLE_CHANNEL,
	HW_HANDLE_LISTENER, /* under its own pid, so that it can be called from the start */
	HW_HANDLE_MAPS,
	HW_HANDLE_PAGEMAP,
	HW_HANDLE_TASKS,
	HW_HANDLE_MEMORY,
	HW_HANDLES
};

/* What the first member tells the recorder that it starts. */
struct hw_charter {
	int pid;
	uint32_t family_key;
	int32_t founder_pid;    /* which may be that of a program that cannot be recorded */
	uint32_t names_program; /* the output is a directory, where each file is named by its
				   program */
	char pattern[PATH_MAX];
};

#define HW_PROGRAM_BYTES 128
#define HW_CONFIGURATION_BYTES 16384

/* It is sent up to the end of the text. With no channel, it asks for the other handles back. */
struct hw_greeting {
	int pid; /* this and the charter's are believed only where the kernel does not say */
	char program[HW_PROGRAM_BYTES];
	char configuration[HW_CONFIGURATION_BYTES];
};

/* In place of a pid: a second name, by which the founder knows itself after exec. */
#define HW_AS_FOUNDER(pid) (-(pid))

/* `family_key` stands for the version, the pid namespace and the output. Returns the length. */
socklen_t hw_greeting_address(struct sockaddr_un *address, uint32_t family_key, int pid);
/* A socket that listens there, or -1. */
int hw_greeting_listen(uint32_t family_key, int pid);

/* Neither waits. A handle that is missing is -1. They return a count of bytes, or -1. */
ssize_t hw_greeting_send(int socket, const void *bytes, size_t count,
			 const int handles[HW_HANDLES]);
ssize_t hw_greeting_receive(int socket, void *bytes, size_t most, int handles[HW_HANDLES]);
void hw_handles_close(int handles[HW_HANDLES]);
