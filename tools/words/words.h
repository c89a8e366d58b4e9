/* tools/words/words.h: what sentences are made of: quantities, to three figures, and names. */
#pragma once
#include "stats/attribution.h"
#include "stats/format/ledger.h"
#include "stats/units.h"

/* Returned by value, so that several can stand in one call to printf. */
struct hw_words {
	char text[40];
};

struct hw_words hw_words(const char *format, ...) __attribute__((format(printf, 1, 2)));
struct hw_words hw_bytes_in_words(double bytes);
struct hw_words hw_seconds_in_words(double seconds);
struct hw_words hw_count_in_words(double count);
/* Per second, minute, hour or day: whichever gives a figure worth reading. */
struct hw_words hw_rate_in_words(double bytes_per_second);
/* The same, or "none". */
struct hw_words hw_growth_in_words(double bytes_per_second);

#define HW_BYTES(bytes) (hw_bytes_in_words((double)(bytes)).text)
#define HW_SECONDS(seconds) (hw_seconds_in_words(seconds).text)
#define HW_COUNT(count) (hw_count_in_words((double)(count)).text)
#define HW_RATE(bytes_per_second) (hw_rate_in_words(bytes_per_second).text)

struct hw_name {
	char text[200];
};

/* A call in a sentence: its function, or its module and offset. It may be NULL. */
struct hw_name hw_call_name(const struct hw_recording *recording, const struct hw_call *call);

/* The ledger's terms, as a reader would say them. Their keys are for JSON and gates. */
extern const char *const hw_term_words[HW_TERMS];

#define HW_MAX_LINES 12
#define HW_LINE_BYTES 640

/* Sentences. They may quote names from the recording, which views must treat as such. */
struct hw_lines {
	size_t count;
	char text[HW_MAX_LINES][HW_LINE_BYTES];
};

struct hw_sentence {
	char text[HW_LINE_BYTES];
};

struct hw_sentence hw_sentence(const char *format, ...) __attribute__((format(printf, 1, 2)));
void hw_line(struct hw_lines *lines, const char *format, ...) __attribute__((format(printf, 2, 3)));

static inline const char *hw_plural(double count)
{
	return count == 1 ? "" : "s";
}
