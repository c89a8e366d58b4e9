#include "alloc/sampling/labels.h"

#include <string.h>

#include "alloc/base/pages.h"
#include "stats/format/wire.h"

#define SLOTS (2 * HW_MAX_LABELS)
#define OVERFLOW_ID HW_MAX_LABELS

static const struct hw_pool_shape shape = { sizeof(struct hw_label), 8 };
static struct hw_unit_pool pool;
static uint16_t slots[SLOTS];
static struct hw_label overflow = { .text = "(other labels)" };

struct hw_label *hw_labels_at(uint16_t id)
{
	return id == OVERFLOW_ID ? &overflow : hw_pool_at(&pool, shape, id);
}

static uint16_t add(const char *text, size_t length)
{
	uint32_t id = HW_LOAD(pool.used) < OVERFLOW_ID ? hw_pool_take(&pool, shape, 1) : 0;
	struct hw_label *label = id > 0 && id < OVERFLOW_ID ? hw_labels_at((uint16_t)id) : NULL;

	if (!label)
		return OVERFLOW_ID;
	memcpy(label->text, text, length);
	return (uint16_t)id;
}

uint16_t hw_labels_intern(const char *text)
{
	size_t length = text ? strnlen(text, HW_LABEL_BYTES - 1) : 0;
	uint16_t added = 0;

	if (length == 0)
		return 0;
	for (uint32_t slot = hw_wire_checksum((const uint8_t *)text, length);; slot++) {
		uint16_t id = HW_LOAD(slots[slot % SLOTS]);

		if (!id) {
			added = added ?: add(text, length);
			if (added == OVERFLOW_ID || HW_CAS(slots[slot % SLOTS], &id, added))
				return added;
		}
		const struct hw_label *label = hw_labels_at(id);
		if (label && strncmp(label->text, text, HW_LABEL_BYTES - 1) == 0)
			return id;
	}
}
