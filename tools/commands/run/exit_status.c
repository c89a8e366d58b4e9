#include "tools/commands/run/exit_status.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "tools/cli.h"
#include "tools/commands/run/executable.h"
#include "tools/recorder/cgroup.h"
#include "tools/recorder/store.h"

/* A start is known to the second, and a large process takes a while to die. */
#define MOST_UNRECORDED_SECONDS 3

static struct hw_encoder encoder;

bool hw_exit_status_is_childs(struct hw_recording_file *file, const char *path,
			      const struct hw_child *child)
{
	struct stat status;

	/* In a container, pids repeat from one run to the next. */
	return lstat(path, &status) == 0 && S_ISREG(status.st_mode) &&
	       hw_recording_file_read(file, path) &&
	       file->recording.facts[HW_FACT_PID] == (uint64_t)child->pid &&
	       (double)file->recording.facts[HW_FACT_START_UNIX_SECONDS] + child->seconds + 10 >=
		       (double)time(NULL) &&
	       !file->being_written;
}

static void add_fact(struct hw_recording *recording, enum hw_fact fact, uint64_t value)
{
	recording->facts[fact] = value;
	hw_encode_row(&encoder, HW_TABLE_FACTS, fact, &value);
}

void hw_exit_status_note_death(struct hw_recording_file *file, const char *path,
			       const struct hw_child *child)
{
	struct hw_recording *recording = &file->recording;

	/* Since its last exec. */
	double lived_seconds =
		fmin(child->seconds,
		     (double)time(NULL) - (double)recording->facts[HW_FACT_START_UNIX_SECONDS]);
	bool ran_on = lived_seconds > hw_recording_seconds(recording) + MOST_UNRECORDED_SECONDS;

	if (recording->ending != HW_ENDED_CUT || recording->damaged ||
	    (!ran_on &&
	     (!child->signal || recording->facts[HW_FACT_KILL_SIGNAL] == (uint64_t)child->signal)))
		return;

	/* The verdict that follows has the facts even if the file cannot take them. */
	int descriptor = open(path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC);
	hw_encoder_init(&encoder, hw_sink_descriptor, &descriptor);
	if (ran_on)
		add_fact(recording, HW_FACT_ABANDONED, true);
	add_fact(recording, HW_FACT_KILL_SIGNAL, (uint64_t)child->signal);
	add_fact(recording, HW_FACT_KILLED_BY_OOM,
		 child->signal == SIGKILL && recording->oom_counter_path &&
			 hw_cgroup_oom_kills(recording->oom_counter_path) >
				 hw_recording_highest(recording, HW_GAUGE_CGROUP_OOM_KILL_COUNT));
	if (descriptor >= 0 && ftruncate(descriptor, (off_t)recording->whole_bytes) == 0)
		hw_encoder_flush(&encoder);
	if (descriptor >= 0)
		close(descriptor);
}

/* This recording says little, so whatever was at the path is kept. Returns a negative errno. */
static int create_keeping_old(char path[PATH_MAX], int pid)
{
	static struct hw_charter charter;
	struct hw_store store;

	/* The path is no pattern any more. */
	for (size_t from = 0, to = 0; path[from] && to + 2 < PATH_MAX; from++) {
		charter.pattern[to++] = path[from];
		if (path[from] == '%')
			charter.pattern[to++] = '%';
	}
	hw_store_open(&store, &charter, UINT64_MAX);
	store.keeps_all = true;

	int descriptor = hw_store_claim(&store, basename(path));
	if (descriptor == -EBUSY || descriptor == -EEXIST) {
		sprintf(path + strlen(path), ".%d", pid);
		descriptor = hw_store_claim(&store, basename(path));
	}
	close(store.directory);
	return descriptor;
}

bool hw_exit_status_note_unloadable(char path[PATH_MAX], const char *program,
				    const struct hw_child *child)
{
	enum hw_bypass bypass = hw_executable_bypass(program);
	struct hw_recording facts = { .version = HW_FORMAT_VERSION };
	struct rusage usage = { .ru_maxrss = 0 };

	if (bypass == HW_BYPASS_NONE)
		return false;
	int descriptor = create_keeping_old(path, child->pid);
	if (descriptor < 0) {
		hw_warn("%s cannot load heapwhy's library, and %s cannot be written: %s", program,
			path, strerror(-descriptor));
		return false;
	}

	getrusage(RUSAGE_CHILDREN, &usage);
	hw_encoder_init(&encoder, hw_sink_descriptor, &descriptor);
	hw_encode_file_header(&encoder);
	add_fact(&facts, HW_FACT_PID, (uint64_t)child->pid);
	add_fact(&facts, HW_FACT_START_UNIX_SECONDS,
		 (uint64_t)((double)time(NULL) - child->seconds));
	add_fact(&facts, HW_FACT_BYPASSED, bypass);
	add_fact(&facts, HW_FACT_KILL_SIGNAL, (uint64_t)child->signal);
	hw_encode_text(&encoder, HW_TEXT_PROGRAM, basename(program));
	hw_encode_numbers(&encoder, HW_RECORD_SNAPSHOT, &(uint64_t){ 0 }, 1);
	hw_encode_row(&encoder, HW_TABLE_GAUGES, HW_GAUGE_RSS_PEAK,
		      &(uint64_t){ (uint64_t)usage.ru_maxrss * 1024 });
	hw_encode_numbers(&encoder, HW_RECORD_SNAPSHOT,
			  &(uint64_t){ (uint64_t)(child->seconds * 1e6) + 1 }, 1);
	if (!child->signal)
		hw_encode_numbers(&encoder, HW_RECORD_END, &(uint64_t){ HW_END_EXIT }, 1);
	int error = hw_encoder_flush(&encoder);
	close(descriptor);
	return error == 0;
}
