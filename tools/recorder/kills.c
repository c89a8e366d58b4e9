#include "tools/recorder/kills.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "stats/format/clock.h"

/* News may come before the kill, and a cgroup that is full of page cache has news all the time. */
#define REST_NS (25 * HW_MS)

static void set_alarm(struct hw_kills *kills, int operation)
{
	char news[256];

	/* An eventfd is read, and a file of the cgroup's is read again. Only the second can seek.
	 */
	bool is_file = pread(kills->alarm, news, sizeof news, 0) > 0;
	if (!is_file)
		(void)!read(kills->alarm, news, sizeof news);
	epoll_ctl(kills->events, operation, kills->alarm,
		  &(struct epoll_event){ (is_file ? EPOLLPRI : EPOLLIN) | EPOLLONESHOT,
					 { .ptr = kills } });
}

static int subscribe_in_version_1(const struct hw_cgroup *cgroup, int counter)
{
	char path[PATH_MAX + 32];

	sprintf(path, "%s/cgroup.event_control", cgroup->directory);

	int control = open(path, O_WRONLY | O_CLOEXEC),
	    alarm = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	dprintf(control, "%d %d", alarm, counter);
	close(control);
	close(counter);
	return alarm;
}

void hw_kills_open(struct hw_kills *kills, const struct hw_cgroup *cgroup)
{
	if (kills->is_open || !cgroup->version)
		return;
	kills->is_open = true;
	memcpy(kills->path, cgroup->oom_counter_path, sizeof kills->path);
	kills->count = hw_cgroup_oom_kills(kills->path);
	kills->alarm = open(kills->path, O_RDONLY | O_CLOEXEC);
	if (cgroup->version == 1)
		kills->alarm = subscribe_in_version_1(cgroup, kills->alarm);
	set_alarm(kills, EPOLL_CTL_ADD);
}

void hw_kills_hear(struct hw_kills *kills)
{
	kills->due_ns = hw_now_ns();
	kills->has_looked = false;
}

bool hw_kills_have_risen(struct hw_kills *kills, int64_t now_ns)
{
	if (!kills->due_ns || now_ns < kills->due_ns)
		return false;
	/* A group that has been removed would ring for ever. */
	if (kills->has_looked && stat(kills->path, &(struct stat){ 0 }) == 0)
		set_alarm(kills, EPOLL_CTL_MOD);
	kills->due_ns = kills->has_looked ? 0 : now_ns + REST_NS;
	kills->has_looked = true;

	uint64_t before = kills->count;
	kills->count = hw_cgroup_oom_kills(kills->path);
	return kills->count > before;
}
