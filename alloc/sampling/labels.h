/* alloc/sampling/labels.h: the texts that threads label their allocations with. Takes no lock. */
#pragma once
#include "alloc/base/base.h"

#define HW_LABEL_BYTES 124

struct hw_label {
	uint32_t number; /* in the journal */
	char text[HW_LABEL_BYTES];
};

/* 0 for NULL or an empty text. Once the table is full, new texts share one label. */
uint16_t hw_labels_intern(const char *text);
struct hw_label *hw_labels_at(uint16_t id);
