/* A scenario is a small program with a known cause of memory growth, and that cause. */
#pragma once
#include <stddef.h>

#define KIB ((size_t)1024)
#define MIB (1024 * KIB)

/* Keeps a function's frame and name: it is not inlined, cloned or merged with a twin. */
#if __has_attribute(noipa)
#define OWN_FRAME __attribute__((noipa))
#else
#define OWN_FRAME __attribute__((noinline))
#endif

/* Automake's status for a skipped test: this machine cannot produce the scenario's cause. */
#define EXIT_SKIPPED 77

struct cause {
	const char *class_name;
	const char *culprit; /* NULL where no one function is to blame */
};

/* It has no lesser cause. */
struct glibc_truth {
	struct cause verdict;
	const char *tolerated;
};

struct scenario {
	const char *name; /* ends in "-killed" if the scenario dies by SIGKILL */
	void (*play)(void);
	struct cause verdict;
	struct cause lesser;         /* a second, smaller finding */
	const char *tolerated;       /* another verdict that the classes' definitions allow */
	const char *malloc_conf;     /* for the driver to set: jemalloc reads it before main */
	const char *only_on;         /* "glibc" or "jemalloc", if it does not apply to both */
	struct glibc_truth on_glibc; /* only where the truth differs there */
};

/* Defined by each program. A table ends with an unnamed scenario, and the catalogue with NULL. */
extern const struct scenario *const catalogue[];

/* Ends the program with status 1, so that a broken scenario is never scored. */
__attribute__((noreturn)) void scenario_fail(const char *what);
