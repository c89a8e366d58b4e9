#include "alloc/node/marking.h"

#include <pthread.h>

#include "alloc/base/lock.h"

#define MOST_HELPERS 32
#define LOOK_NS (2 * HW_MS)
/* A thread that marks is busy. One that rests for this long may be waiting for a helper. */
#define LONGEST_REST_NS (60 * HW_MS)
#define LONGEST_HOLD_NS (5 * HW_SECOND)

static struct v8_isolate *owner;
static clockid_t owners_clock;
static int64_t release_ns;

static bool holds_helpers(void)
{
	return hw_now_ns() < HW_LOAD(release_ns);
}

static void wait_out_marking(void *task, void *delegate)
{
	(void)task, (void)delegate;
	for (int64_t worked_ns = 0, rest_ns = 0; holds_helpers(); hw_sleep_ns(LOOK_NS)) {
		int64_t before_ns = HW_SWAP(worked_ns, hw_clock_ns(HW_LOAD(owners_clock)));

		rest_ns = worked_ns == before_ns ? rest_ns + LOOK_NS : 0;
		if (rest_ns >= LONGEST_REST_NS)
			HW_STORE(release_ns, 0);
	}
}

static size_t wanted_helpers(void *task, size_t running)
{
	(void)task, (void)running;
	return holds_helpers() ? MOST_HELPERS : 0;
}

/* Stands for every method that has nothing to do, the destructors of static objects too. */
static bool decline(void *self)
{
	(void)self;
	return false;
}

static struct v8_job *open_job(struct v8_isolate *isolate)
{
	static const struct v8_job_task_methods methods = { decline, decline, wait_out_marking,
							    wanted_helpers };
	static const void *const task = &methods;
	void *environment = node_environment(v8_current_context(isolate));
	void *platform = environment ? node_platform(environment) : NULL;

	return platform ? v8_new_job(platform, V8_PRIORITY_USER_BLOCKING, &(const void *){ &task },
				     MOST_HELPERS)
				  .pointer
			: NULL;
}

bool hw_marking_begin(struct v8_isolate *isolate)
{
	/* A measurement of no context is the public way to a collection that shrinks nothing. */
	static bool (*const methods[])(void *) = { decline, decline, decline, decline, decline };
	static const void *const delegate = methods;
	static struct v8_job *job;
	struct v8_isolate *none = NULL;
	clockid_t clock;

	if (pthread_getcpuclockid(pthread_self(), &clock) != 0 || !HW_CAS(owner, &none, isolate))
		return false;
	job = job ?: open_job(isolate);
	if (!job) {
		HW_STORE(owner, NULL);
		return false;
	}
	HW_STORE(owners_clock, clock);
	HW_STORE(release_ns, hw_now_ns() + LONGEST_HOLD_NS);
	job->methods->wake_helpers(job);
	v8_measure_memory(isolate, &(const void *){ &delegate }, V8_MEASURE_EAGERLY);
	return true;
}

bool hw_marking_is_for(const struct v8_isolate *isolate)
{
	return HW_LOAD(owner) == isolate;
}

void hw_marking_end(struct v8_isolate *isolate)
{
	if (!hw_marking_is_for(isolate))
		return;
	HW_STORE(release_ns, 0);
	HW_STORE(owner, NULL);
}
