/* alloc/base/state.h: the settings in force, and how the library speaks and gives up. */
#pragma once
#include <elf.h>

#include "alloc/base/base.h"
#include "stats/format/settings.h"

extern HW_HIDDEN struct hw_settings hw_settings;

/*
 * hw_tracking is true from the start until recording ends, for whatever reason. The kernel zeroes
 * its page in any child, so one that runs no fork handlers never writes to its parent's channel.
 */
extern HW_HIDDEN bool hw_tracking_page[HW_MOST_PAGE_BYTES];
#define hw_tracking (*hw_tracking_page)

void hw_start_tracking(void);

extern HW_HIDDEN const Elf64_Ehdr __ehdr_start;

/* `heapwhy attach` has loaded us into a process that was running: see stats/format/attachment.h. */
static inline bool hw_is_late_copy(void)
{
	return __ehdr_start.e_entry == 0;
}

/* Notes which file standard error is, so that no line goes to one that later takes its place. */
void hw_say_init(void);
/* One line on standard error, now. */
void hw_say(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Ends recording, from any thread. The first reason given waits for hw_say_pending. */
void hw_stop(const char *format, ...) __attribute__((format(printf, 1, 2)));
void hw_say_pending(void);
/* NULL unless it was stopped so. */
const char *hw_stop_reason(void);
/* A child does not repeat what its parent has to say. */
void hw_say_forget_pending(void);
