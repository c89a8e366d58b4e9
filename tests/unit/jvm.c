/* The JVM's counters, as they stand at moments that a real one cannot be held at. */
#include "tools/recorder/jvm.h"

#include <criterion/criterion.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct counter {
	uint32_t bytes, name_at, vector_length;
	char type, flags, units, variability;
	uint32_t value_at;
	char name[44];
	uint64_t value;
};

static void publish(int file, uint64_t begun_count, uint64_t pause_ms, uint64_t old_bytes)
{
	static const char *const names[] = { "sun.os.hrt.frequency", "sun.gc.generation.1.capacity",
					     "sun.gc.collector.0.invocations",
					     "sun.gc.collector.0.time",
					     "sun.gc.generation.1.space.0.used" };
	const uint64_t values[] = { 1000, 1 << 30, begun_count, pause_ms, old_bytes };
	struct {
		char prologue[32];
		struct counter counters[sizeof names / sizeof *names];
	} page = { .prologue = { '\xca', '\xfe', '\xc0',
				 '\xc0', [7] = 1, [24] = sizeof page.prologue } };

	memcpy(page.prologue + 8, &(uint32_t){ sizeof page }, sizeof(uint32_t));
	for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
		page.counters[i] = (struct counter){ .bytes = sizeof(struct counter),
						     .name_at = offsetof(struct counter, name),
						     .type = 'J',
						     .value_at = offsetof(struct counter, value),
						     .value = values[i] };
		memcpy(page.counters[i].name, names[i], strlen(names[i]));
	}
	cr_assert_eq(pwrite(file, &page, sizeof page, 0), sizeof page);
}

Test(jvm, a_reading_in_the_middle_of_a_collection_does_not_stand_for_its_result)
{
	struct hw_jvm jvm = { .is_found = true, .file = memfd_create("counters", 0) };
	uint64_t gauges[HW_GAUGES] = { 0 };

	publish(jvm.file, 1, 10, 1000);
	cr_assert(hw_jvm_read(&jvm, gauges));
	publish(jvm.file, 2, 10, 1000);
	cr_assert(hw_jvm_read(&jvm, gauges));
	cr_expect_eq(gauges[HW_GAUGE_MANAGED_MINOR_COUNT], 1);
	publish(jvm.file, 2, 20, 2000);
	cr_assert(hw_jvm_read(&jvm, gauges));
	cr_expect_eq(gauges[HW_GAUGE_MANAGED_MINOR_COUNT], 2);
	cr_expect_eq(gauges[HW_GAUGE_MANAGED_SURVIVING], 2000);
	close(jvm.file);
}
