#include "tools/recorder/jvm.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "stats/format/ledger.h"

#define MAGIC "\xca\xfe\xc0\xc0"
#define USUAL_FILE_BYTES 65536
#define GENERATION "sun.gc.generation."
#define COLLECTOR "sun.gc.collector."
#define YOUNG 0
#define OLD 1

/* Both are as in HotSpot's perfMemory.hpp. */
struct prologue {
	char magic[4];
	uint8_t byte_order, major, minor, is_ready;
	uint32_t used_bytes, overflow_bytes;
	uint64_t changed;
	uint32_t first_entry, entry_count;
};

struct entry {
	uint32_t bytes, name, vector_length;
	char type, flags, units, variability;
	uint32_t value;
};

struct counters {
	int64_t used[2], most[2], committed, eden;
	int64_t collections[2], pause_ticks[2], ticks_per_second;
};

void hw_jvm_look(struct hw_jvm *jvm, int pid, const struct hw_area *area)
{
	char path[PATH_MAX];

	if (jvm->is_found || !area->is_file || !strstr(area->name, "/hsperfdata_"))
		return;
	/* A tool such as jstat maps another's, but cannot write to it. */
	snprintf(path, sizeof path, "/proc/%d/root%s", pid, area->name);
	jvm->file = area->writable
			    ? open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY)
			    : -1;
	jvm->is_found = jvm->file >= 0;
}

static const char *after(const char *name, const char *start)
{
	return strncmp(name, start, strlen(start)) == 0 && name[strlen(start)]
		       ? name + strlen(start)
		       : NULL;
}

static void take_counter(struct counters *counters, const char *name, int64_t value)
{
	const char *rest = after(name, GENERATION) ?: after(name, COLLECTOR);
	/* Every collector but the first is of the old generation: full, or concurrent. */
	int age = rest && *rest++ != '0' ? OLD : YOUNG;

	if (strcmp(name, "sun.os.hrt.frequency") == 0)
		counters->ticks_per_second = value;
	if (!rest)
		return;
	if (strcmp(rest, ".invocations") == 0)
		counters->collections[age] += value;
	else if (strcmp(rest, ".time") == 0)
		counters->pause_ticks[age] += value;
	else if (strcmp(rest, ".maxCapacity") == 0)
		counters->most[age] = value;
	else if (strcmp(rest, ".capacity") == 0)
		counters->committed += value;
	else if (after(rest, ".space.") && strcmp(strrchr(rest, '.'), ".used") == 0)
		counters->used[age] += value;
	if (age == YOUNG && strcmp(rest, ".space.0.used") == 0)
		counters->eden = value;
}

static bool read_counters(int file, struct counters *counters)
{
	static char bytes[USUAL_FILE_BYTES + 1];
	ssize_t length = pread(file, bytes, USUAL_FILE_BYTES, 0);
	struct prologue prologue;
	struct entry entry;

	memcpy(&prologue, bytes, sizeof prologue);
	if (length < (ssize_t)sizeof prologue || memcmp(prologue.magic, MAGIC, 4) != 0 ||
	    !prologue.is_ready)
		return false;
	bytes[length] = '\0';
	for (size_t at = prologue.first_entry; at + sizeof entry <= (size_t)length;
	     at += entry.bytes) {
		uint64_t value;

		memcpy(&entry, bytes + at, sizeof entry);
		if (entry.bytes <= sizeof entry + sizeof value || at + entry.bytes > (size_t)length)
			break;
		if (entry.type != 'J' || entry.name >= entry.bytes ||
		    entry.value > entry.bytes - sizeof value)
			continue;
		memcpy(&value, bytes + at + entry.value, sizeof value);
		take_counter(counters, bytes + at + entry.name, hw_bounded(value));
	}
	return counters->committed > 0 && counters->ticks_per_second > 0;
}

bool hw_jvm_read(const struct hw_jvm *jvm, uint64_t gauges[HW_GAUGES])
{
	struct counters now = { .eden = 0 };

	if (!jvm->is_found || !read_counters(jvm->file, &now))
		return false;

	double us_per_tick = 1e6 / (double)now.ticks_per_second;
	uint64_t survivor_bytes = (uint64_t)(now.used[OLD] + now.used[YOUNG] - now.eden);
	/* A collection is counted as it begins, and its time is added once it has left its figures.
	 */
	for (int age = YOUNG; age <= OLD; age++) {
		uint64_t *pause_us = &gauges[age == OLD ? HW_GAUGE_MANAGED_MAJOR_PAUSE_US
							: HW_GAUGE_MANAGED_MINOR_PAUSE_US],
			 now_us = hw_whole((double)now.pause_ticks[age] * us_per_tick);

		if (now_us == *pause_us)
			continue;
		*pause_us = now_us;
		gauges[age == OLD ? HW_GAUGE_MANAGED_MAJOR_COUNT : HW_GAUGE_MANAGED_MINOR_COUNT] =
			(uint64_t)now.collections[age];
		gauges[HW_GAUGE_MANAGED_SURVIVING] = survivor_bytes;
		if (age == OLD)
			gauges[HW_GAUGE_MANAGED_RETAINED] = survivor_bytes;
	}
	gauges[HW_GAUGE_MANAGED_HEAP_COUNT] = 1;
	gauges[HW_GAUGE_MANAGED_RESIDENT] = (uint64_t)now.committed;
	gauges[HW_GAUGE_MANAGED_USED] = (uint64_t)(now.used[YOUNG] + now.used[OLD]);
	gauges[HW_GAUGE_MANAGED_NEW_SPACE] = (uint64_t)now.used[YOUNG];
	gauges[HW_GAUGE_MANAGED_OLD_SPACE] = (uint64_t)now.used[OLD];
	/* Under G1 either generation may have the whole heap. Elsewhere what lasts must fit the
	 * old. */
	gauges[HW_GAUGE_MANAGED_LIMIT] = (uint64_t)(now.most[OLD] ?: now.most[YOUNG]);
	return true;
}

void hw_jvm_close(struct hw_jvm *jvm)
{
	if (jvm->is_found)
		close(jvm->file);
	jvm->is_found = false;
}
