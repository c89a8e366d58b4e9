/* stats/format/settings.h: HEAPWHY_CONF, parsed. Allocates nothing. */
#pragma once
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "arch/arch.h"
#include "stats/format/entries.h"
#include "stats/format/format.h"

/* `run` sets this to "PID:PATH": the process that owns the recording, and its output path. */
#define HW_RUN_VARIABLE "HEAPWHY_RUN"

#define HW_NO_SCAN "the scan does not work on " HW_ARCH_NAME

enum hw_mode {
	HW_MODE_SAMPLED,
	HW_MODE_EXACT,
	HW_MODE_OFF
};

struct hw_settings {
	enum hw_mode mode;
	bool scan;    /* it makes the mode exact, and is false if that is off */
	bool collect; /* a runtime may be asked for a full collection */
	double overhead_percent;
	double interval_seconds; /* 0: widens with the run's age */
	double duration_seconds; /* 0: none */
	double trim_seconds;     /* 0: never */
	uint64_t max_bytes, max_total_bytes;
	bool has_ignored;      /* some entry was no good */
	char output[PATH_MAX]; /* empty: the default */
	size_t tag_count;
	char tags[HW_MAX_TAGS][HW_MAX_TAG_BYTES]; /* KEY:VALUE */
};

typedef void hw_setting_visitor(void *context, const struct hw_conf_entry *entry);

/* Sets the defaults, then every entry of `text` that is good. A later entry wins. */
void hw_settings_parse(struct hw_settings *settings, const char *text);
/* The same, and shows each entry to `visit`, if that is not NULL. */
void hw_settings_visit(struct hw_settings *settings, const char *text, hw_setting_visitor *visit,
		       void *context);

/*
 * Makes the absolute form of an output path, with `%p` still in it. A directory gets the default
 * name for `program`, and then it returns 1. Otherwise it returns 0, or a negative errno.
 */
int hw_output_resolve(char pattern[PATH_MAX], const char *output, const char *program);
/* Fills in `%p` and `%%`. Returns how many pids it wrote, or -ENAMETOOLONG. */
int hw_output_expand(char path[PATH_MAX], const char *pattern, int pid);
