#include "stats/units.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static struct hw_words figure(double value, const char *unit)
{
	struct hw_words words;

	snprintf(words.text, sizeof words.text, "%.*f%s", fabs(value) < 99.95 ? 1 : 0, value, unit);
	return words;
}

static struct hw_words whole(double value, const char *unit)
{
	struct hw_words words;

	snprintf(words.text, sizeof words.text, "%.0f%s", round(value) + 0.0, unit);
	return words;
}

struct hw_words hw_bytes_in_words(double bytes)
{
	static const char *const units[] = { " B", " KiB", " MiB", " GiB", " TiB", " PiB" };
	unsigned unit = 0;

	for (; fabs(bytes) >= 1023.5 && unit < 5; unit++)
		bytes /= 1024;
	return unit ? figure(bytes, units[unit]) : whole(bytes, units[unit]);
}

struct hw_words hw_seconds_in_words(double seconds)
{
	if (seconds < 0.9995)
		return whole(seconds * 1000, " ms");
	if (seconds < 120)
		return figure(seconds, " s");
	if (seconds < 7200)
		return figure(seconds / 60, " min");
	return seconds < 172800 ? figure(seconds / 3600, " h") : figure(seconds / 86400, " days");
}

struct hw_words hw_count_in_words(double count)
{
	if (count < 9999.5)
		return whole(count, "");
	if (count < 999500)
		return figure(count / 1e3, "k");
	return count < 9.995e8 ? figure(count / 1e6, "M") : figure(count / 1e9, "G");
}

struct hw_words hw_rate_in_words(double bytes_per_second)
{
	static const struct {
		double seconds;
		const char *name;
	} spans[] = { { 1, "/s" }, { 60, "/min" }, { 3600, "/h" }, { 86400, "/day" } };
	unsigned span = 0;

	while (span < 3 && fabs(bytes_per_second) * spans[span].seconds < 100 * HW_KIB)
		span++;
	struct hw_words words = hw_bytes_in_words(bytes_per_second * spans[span].seconds);
	strncat(words.text, spans[span].name, sizeof words.text - strlen(words.text) - 1);
	return words;
}
