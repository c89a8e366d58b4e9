#include "run.h"

#include <math.h>
#include <pthread.h>
#include <time.h>

#define TICK_SECONDS 0.01
#define MAX_SETUP_SHARE 0.08

static double began_at, setup_ended_at, run_seconds;
static pthread_once_t setup_once = PTHREAD_ONCE_INIT;

static double now_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void end_setup(void)
{
	setup_ended_at = now_seconds();
	run_seconds = fmax(run_seconds, (setup_ended_at - began_at) / MAX_SETUP_SHARE);
}

void run_begin(double seconds)
{
	began_at = now_seconds();
	run_seconds = seconds;
}

double run_progress(void)
{
	pthread_once(&setup_once, end_setup);
	return fmin(1,
		    (now_seconds() - setup_ended_at) / (began_at + run_seconds - setup_ended_at));
}

bool run_tick(void)
{
	if (run_progress() >= 1)
		return false;
	run_pause(TICK_SECONDS);
	return true;
}

size_t run_ramp(size_t total, double from, double to)
{
	double share = (run_progress() - from) / (to - from);

	return (size_t)((double)total * fmin(1, fmax(0, share)));
}

size_t run_wave(size_t crest, double waves)
{
	return (size_t)((double)crest * (1 - cos(2 * M_PI * waves * run_progress())) / 2);
}

void run_pause(double seconds)
{
	struct timespec span = { (time_t)seconds, (long)(fmod(seconds, 1) * 1e9) };

	nanosleep(&span, NULL);
}

void run_idle_to_end(void)
{
	while (run_tick())
		;
}
