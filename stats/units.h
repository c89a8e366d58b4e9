/* stats/units.h: quantities in words, to three figures. */
#pragma once

/* Returned by value, so that several can stand in one call to printf. */
struct hw_words {
	char text[40];
};

struct hw_words hw_bytes_in_words(double bytes);
struct hw_words hw_seconds_in_words(double seconds);
struct hw_words hw_count_in_words(double count);
/* Per second, minute, hour or day: whichever gives a figure worth reading. */
struct hw_words hw_rate_in_words(double bytes_per_second);

#define HW_BYTES(bytes) (hw_bytes_in_words((double)(bytes)).text)
#define HW_SECONDS(seconds) (hw_seconds_in_words(seconds).text)
#define HW_COUNT(count) (hw_count_in_words((double)(count)).text)
#define HW_RATE(bytes_per_second) (hw_rate_in_words(bytes_per_second).text)

#define HW_KIB 1024.0
#define HW_MIB 1048576.0
