#include "tools/recorder/jvm.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "stats/format/ledger.h"
#include "stats/format/quantity.h"
#include "tools/recorder/image.h"

#define MAGIC "\xca\xfe\xc0\xc0"
#define USUAL_FILE_BYTES 65536
#define GENERATION "sun.gc.generation."
#define COLLECTOR "sun.gc.collector."
#define YOUNG 0
#define OLD 1
#define MOST_FIELDS 2048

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
	int64_t used[2], most[2], committed, eden, eden_room;
	int64_t collections[2], pause_ticks[2], ticks_per_second;
	int64_t metaspace;
	double most_metaspace;
};

/* As in vmStructs.hpp. HotSpot exports a table of these for debuggers. */
struct field {
	uintptr_t type, name, declaration;
	uint64_t is_static, offset;
	uintptr_t address;
};

static bool has_text(int memory, uintptr_t address, const char *wanted)
{
	char text[16];

	hw_image_text(memory, address, text, sizeof text);
	return strcmp(text, wanted) == 0;
}

/* Where the variable is that points to the counters, or 0. */
static uintptr_t find_pointer(int memory, uintptr_t library_start)
{
	struct hw_loaded library = { .bias = library_start };
	uintptr_t table = 0;
	struct field field;

	if (hw_image_segment(memory, library.bias, PT_DYNAMIC, 0, &library.dynamic,
			     &(uintptr_t){ 0 }))
		hw_image_peek(memory, hw_image_symbol(memory, &library, "gHotSpotVMStructs", NULL),
			      &table, sizeof table);
	for (size_t i = 0;
	     i < MOST_FIELDS &&
	     hw_image_peek(memory, table + i * sizeof field, &field, sizeof field) && field.type;
	     i++)
		if (field.address && has_text(memory, field.name, "_prologue") &&
		    has_text(memory, field.type, "PerfMemory"))
			return field.address;
	return 0;
}

/* Under -XX:+PerfDisableSharedMem there is no file, and the counters are in the JVM's own memory.
 */
static void look_inside(struct hw_jvm *jvm, int pid, int memory, uintptr_t library_start)
{
	char path[32];

	snprintf(path, sizeof path, "/proc/%d/mem", pid);
	jvm->file =
		memory >= 0 ? fcntl(memory, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
	jvm->pointer = jvm->pointer ?: find_pointer(jvm->file, library_start);
	jvm->is_found = hw_image_peek(jvm->file, jvm->pointer, &jvm->offset, sizeof jvm->offset) &&
			jvm->offset;
	if (!jvm->is_found)
		close(jvm->file);
}

void hw_jvm_look(struct hw_jvm *jvm, int pid, int memory, const struct hw_area *area)
{
	char path[PATH_MAX];

	if (!area->is_file || (jvm->is_found && !jvm->offset))
		return;
	if (!jvm->is_found && strstr(area->name, "/libjvm.so"))
		look_inside(jvm, pid, memory, area->start);
	/* A tool such as jstat maps another's, but cannot write to it. */
	if (!area->writable || !strstr(area->name, "/hsperfdata_"))
		return;
	snprintf(path, sizeof path, "/proc/%d/root%s", pid, area->name);

	/* The file is better, since it can still be read after a kill. */
	int file = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
	if (file < 0)
		return;
	hw_jvm_close(jvm);
	*jvm = (struct hw_jvm){ .is_found = true, .file = file };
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
	if (strcmp(name, "sun.gc.metaspace.capacity") == 0)
		counters->metaspace = value;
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
	if (age == YOUNG && strcmp(rest, ".space.0.capacity") == 0)
		counters->eden_room = value;
}

/* No counter has this limit. The last flag counts. */
static void take_arguments(struct counters *counters, char *arguments)
{
	for (const char *word, *value; (word = strsep(&arguments, " "));)
		if ((value = after(word, "-XX:MaxMetaspaceSize=")))
			hw_parse_bytes(value, &counters->most_metaspace);
}

static bool read_counters(const struct hw_jvm *jvm, struct counters *counters)
{
	static char bytes[USUAL_FILE_BYTES + 1];
	struct prologue prologue;
	struct entry entry;

	if (!hw_image_peek(jvm->file, jvm->offset, &prologue, sizeof prologue) ||
	    memcmp(prologue.magic, MAGIC, 4) != 0 || !prologue.is_ready)
		return false;

	size_t length = MIN(prologue.used_bytes, USUAL_FILE_BYTES);
	if (!hw_image_peek(jvm->file, jvm->offset, bytes, length))
		return false;
	bytes[length] = '\0';
	for (size_t at = prologue.first_entry; at + sizeof entry <= length; at += entry.bytes) {
		uint64_t value;

		memcpy(&entry, bytes + at, sizeof entry);
		if (entry.bytes <= sizeof entry + sizeof value || at + entry.bytes > length)
			break;
		if (entry.name >= entry.bytes || entry.value > entry.bytes - sizeof value)
			continue;
		memcpy(&value, bytes + at + entry.value, sizeof value);
		if (entry.type == 'J')
			take_counter(counters, bytes + at + entry.name, hw_bounded(value));
		else if (strcmp(bytes + at + entry.name, "java.rt.vmArgs") == 0)
			take_arguments(counters, bytes + at + entry.value);
	}
	return counters->committed > 0 && counters->ticks_per_second > 0;
}

bool hw_jvm_read(struct hw_jvm *jvm, uint64_t gauges[HW_GAUGES])
{
	struct counters now = { .eden = 0 };

	if (!jvm->is_found || !read_counters(jvm, &now))
		return false;

	double us_per_tick = 1e6 / (double)now.ticks_per_second;
	uint64_t survivor_bytes = (uint64_t)(now.used[OLD] + now.used[YOUNG] - now.eden);
	uint64_t minor_count = gauges[HW_GAUGE_MANAGED_MINOR_COUNT];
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
	/* Each minor collection has emptied a full eden. */
	gauges[HW_GAUGE_MANAGED_ALLOCATED] +=
		hw_whole((double)hw_less(gauges[HW_GAUGE_MANAGED_MINOR_COUNT], minor_count) *
				 (double)jvm->eden_room_bytes +
			 (double)(now.eden - jvm->eden_bytes));
	jvm->eden_bytes = now.eden;
	jvm->eden_room_bytes = now.eden_room;
	gauges[HW_GAUGE_MANAGED_HEAP_COUNT] = 1;
	gauges[HW_GAUGE_MANAGED_RESIDENT] = (uint64_t)now.committed;
	gauges[HW_GAUGE_MANAGED_USED] = (uint64_t)(now.used[YOUNG] + now.used[OLD]);
	gauges[HW_GAUGE_MANAGED_NEW_SPACE] = (uint64_t)now.used[YOUNG];
	gauges[HW_GAUGE_MANAGED_OLD_SPACE] = (uint64_t)now.used[OLD];
	/* Under G1 either generation may have the whole heap. Elsewhere what lasts must fit the
	 * old. */
	gauges[HW_GAUGE_MANAGED_LIMIT] = (uint64_t)(now.most[OLD] ?: now.most[YOUNG]);
	gauges[HW_GAUGE_METASPACE_LIMIT] = hw_whole(now.most_metaspace);
	gauges[HW_GAUGE_METASPACE] = now.most_metaspace > 0 ? (uint64_t)now.metaspace : 0;
	return true;
}

void hw_jvm_close(struct hw_jvm *jvm)
{
	if (jvm->is_found)
		close(jvm->file);
	jvm->is_found = false;
}
