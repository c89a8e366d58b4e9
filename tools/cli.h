/* tools/cli.h: what every subcommand shares: how it fails, makes text and tells the time. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#define HW_EXIT_GATE 1
#define HW_EXIT_USAGE 2
#define HW_SPEAKER "heapwhy: " /* how hw_warn and hw_die begin a line */

/* One line on standard error. Whatever it quotes is made safe for a terminal. */
void hw_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The same, and exits with HW_EXIT_USAGE. */
void hw_die(const char *format, ...) __attribute__((format(printf, 1, 2), noreturn));
/* Returns the status, unless standard output could not be written. */
int hw_finish_output(int status);

/* The index of a word among names, in any case and with - for _. Dies, listing them, if it is none.
 */
size_t hw_choose(const char *option, const char *word, const char *const *names, size_t count);

/* Dies if it is given NULL: for allocations. */
void *hw_need(void *memory) __attribute__((returns_nonnull));
/* Dies unless it is given 0: for a call that can fail only for want of memory. */
void hw_check_memory(int error);
/* Closes what open_memstream gave, and dies if it could not hold everything. */
void hw_close_memory(FILE *stream);

char *hw_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
/* Adds to a text on the heap, which may be NULL. */
void hw_extend(char **text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* On a clock that is never set. */
double hw_steady_seconds(void);
