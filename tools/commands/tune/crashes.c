#include "tools/commands/tune/crashes.h"

#include <signal.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/recorder/kernel.h"

/* Each takes a descriptor. */
#define MOST_FOLLOWED 256

void hw_crashes_open(struct hw_crashes *crashes)
{
	*crashes = (struct hw_crashes){ .deaths = epoll_create1(EPOLL_CLOEXEC) };
}

void hw_crashes_follow(struct hw_crashes *crashes, const struct hw_tree *tree)
{
	for (size_t i = 0; i < tree->count && crashes->followed_count < MOST_FOLLOWED; i++) {
		const struct hw_tree_entry *entry = &tree->entries[i];
		int file = entry->is_new ? (int)syscall(SYS_pidfd_open, entry->pid, 0) : -1;

		if (file < 0)
			continue;
		crashes->followed_count++;
		epoll_ctl(
			crashes->deaths, EPOLL_CTL_ADD, file,
			&(struct epoll_event){
				EPOLLIN, { .u64 = (uint64_t)entry->pid << 32 | (uint32_t)file } });
	}
}

/* A parent may well end its children by the other signals. */
static bool is_fault(int signal)
{
	return signal == SIGSEGV || signal == SIGBUS || signal == SIGABRT || signal == SIGILL ||
	       signal == SIGFPE || signal == SIGTRAP;
}

void hw_crashes_update(struct hw_crashes *crashes)
{
	for (struct epoll_event event; epoll_wait(crashes->deaths, &event, 1, 0) == 1;) {
		int file = (int)(uint32_t)event.data.u64,
		    status = hw_kernel_wait_status((int)(event.data.u64 >> 32), file);

		if (!crashes->signal && status > 0 && WIFSIGNALED(status) &&
		    is_fault(WTERMSIG(status)))
			crashes->signal = WTERMSIG(status);
		/* A keeper that has just been forked may still have a copy. */
		epoll_ctl(crashes->deaths, EPOLL_CTL_DEL, file, NULL);
		close(file);
		crashes->followed_count--;
	}
}
