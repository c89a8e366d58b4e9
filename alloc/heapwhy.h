/*
 * heapwhy.h: for programs that link libheapwhy. Recording needs no call and no #include.
 *
 * Any thread may call, and errno is kept. Calls that can fail return 0 or a negative errno, which
 * is -ENODATA when nothing is being recorded. See heapwhy(3).
 *
 * To keep the calls in a build that does not link the library, define one of these:
 *   HEAPWHY_OPTIONAL  they do nothing, unless the library is preloaded, as by `heapwhy run`
 *   HEAPWHY_DISABLE   they compile to nothing
 */
#ifndef HEAPWHY_H
#define HEAPWHY_H

#include <errno.h>
#include <stdint.h>
#include <string.h>

#if defined(HEAPWHY_DISABLE)
#define HEAPWHY_API
#define HEAPWHY_IS_LOADED(name) 0
#elif defined(HEAPWHY_OPTIONAL)
#define HEAPWHY_API __attribute__((weak, visibility("default")))
#define HEAPWHY_IS_LOADED(name) (heapwhy_##name != NULL)
#else
#define HEAPWHY_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* In bytes. The terms after `rss` sum to it; `untouched` and `swapped` are negative or zero. */
struct heapwhy_ledger {
	int64_t rss;
	int64_t live, rounding, slab_waste, thread_cache, dirty, muzzy, metadata;
	int64_t untouched, swapped, huge_pages;
	int64_t stacks, other_anonymous, files, profiler, unexplained;
};

/* The version of the library that is loaded, such as "0.1.0". */
HEAPWHY_API const char *heapwhy_version(void);

/*
 * Labels what this thread allocates from now on; NULL ends that. The text is copied. Returns the
 * label that it replaces, or NULL, which stays valid and can be passed back.
 */
HEAPWHY_API const char *heapwhy_label(const char *label);
/* Names this moment, for timelines and for --from and --to. */
HEAPWHY_API void heapwhy_mark(const char *name);
/* Counts requests, jobs or whatever else the program's work comes in. */
HEAPWHY_API void heapwhy_count_operations(uint64_t count);

/* Each returns once a snapshot with every measurement is in the recording. */
HEAPWHY_API int heapwhy_snapshot(void);
HEAPWHY_API int heapwhy_read_ledger(struct heapwhy_ledger *ledger);
/* Finds which blocks are lost and what holds the others, pausing every thread. -ENOTSUP without
 * `scan`. */
HEAPWHY_API int heapwhy_scan(void);

/* Between these, no thread's allocations are sampled. Frees and the ledger are still followed. */
HEAPWHY_API void heapwhy_pause(void);
HEAPWHY_API void heapwhy_resume(void);

/*
 * Between these, what this thread allocates goes to an arena apart, where long-lived blocks pin no
 * short-lived ones' slabs. They nest, work with recording off, and any thread may free the blocks.
 */
HEAPWHY_API void heapwhy_isolate_begin(void);
HEAPWHY_API void heapwhy_isolate_end(void);

#ifdef HEAPWHY_IS_LOADED
/* clang-format off */
static inline const char *heapwhy_try_version(void)
{ return HEAPWHY_IS_LOADED(version) ? heapwhy_version() : ""; }
static inline const char *heapwhy_try_label(const char *label)
{ return HEAPWHY_IS_LOADED(label) ? heapwhy_label(label) : NULL; }
static inline void heapwhy_try_mark(const char *name)
{ if (HEAPWHY_IS_LOADED(mark)) heapwhy_mark(name); }
static inline void heapwhy_try_count_operations(uint64_t count)
{ if (HEAPWHY_IS_LOADED(count_operations)) heapwhy_count_operations(count); }
static inline int heapwhy_try_snapshot(void)
{ return HEAPWHY_IS_LOADED(snapshot) ? heapwhy_snapshot() : -ENODATA; }
static inline int heapwhy_try_read_ledger(struct heapwhy_ledger *ledger)
{ memset(ledger, 0, sizeof *ledger);
  return HEAPWHY_IS_LOADED(read_ledger) ? heapwhy_read_ledger(ledger) : -ENODATA; }
static inline int heapwhy_try_scan(void)
{ return HEAPWHY_IS_LOADED(scan) ? heapwhy_scan() : -ENODATA; }
static inline void heapwhy_try_pause(void)
{ if (HEAPWHY_IS_LOADED(pause)) heapwhy_pause(); }
static inline void heapwhy_try_resume(void)
{ if (HEAPWHY_IS_LOADED(resume)) heapwhy_resume(); }
static inline void heapwhy_try_isolate_begin(void)
{ if (HEAPWHY_IS_LOADED(isolate_begin)) heapwhy_isolate_begin(); }
static inline void heapwhy_try_isolate_end(void)
{ if (HEAPWHY_IS_LOADED(isolate_end)) heapwhy_isolate_end(); }
/* clang-format on */
#define heapwhy_version heapwhy_try_version
#define heapwhy_label heapwhy_try_label
#define heapwhy_mark heapwhy_try_mark
#define heapwhy_count_operations heapwhy_try_count_operations
#define heapwhy_snapshot heapwhy_try_snapshot
#define heapwhy_read_ledger heapwhy_try_read_ledger
#define heapwhy_scan heapwhy_try_scan
#define heapwhy_pause heapwhy_try_pause
#define heapwhy_resume heapwhy_try_resume
#define heapwhy_isolate_begin heapwhy_try_isolate_begin
#define heapwhy_isolate_end heapwhy_try_isolate_end
#endif

#ifdef __cplusplus
}
#endif
#endif
