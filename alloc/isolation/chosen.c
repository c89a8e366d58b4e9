#include "alloc/isolation/chosen.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "alloc/base/pages.h"
#include "alloc/channel/journal.h"
#include "alloc/stack/frames.h"
#include "stats/format/isolation.h"

#define NAME_BYTES 512
#define REMEMBERED_FRAMES (1 << 20)

enum answer {
	UNKNOWN,
	OUTSIDE,
	INSIDE
};

struct range {
	uint64_t inode, start, end;
};

static struct choice {
	size_t range_count;
	struct range ranges[HW_MAX_ISOLATED_RANGES];
	char name[NAME_BYTES];
	uint8_t answers[REMEMBERED_FRAMES]; /* by frame id */
} * choice;

static uint64_t take_number(char **text)
{
	uint64_t number = strtoull(*text, text, 16);

	*text += **text == ':' || **text == ',';
	return number;
}

bool hw_chosen_read(void)
{
	char *text = getenv(HW_ISOLATE_VARIABLE), *name = text ? strchr(text, ';') : NULL;

	choice = name ? hw_pages_take(sizeof *choice) : NULL;
	if (!choice)
		return false;
	for (; text < name && choice->range_count < HW_MAX_ISOLATED_RANGES; choice->range_count++) {
		struct range *range = &choice->ranges[choice->range_count];

		range->inode = take_number(&text);
		range->start = take_number(&text);
		range->end = take_number(&text);
	}
	memcpy(choice->name, name + 1, strnlen(name + 1, NAME_BYTES - 1));
	hw_journal_text(HW_TEXT_ISOLATED, choice->name);
	return true;
}

static bool is_inside(const struct hw_frame *frame)
{
	const struct hw_module_identity *module = &frame->module->identity;
	uint64_t address = (frame->key & ~HW_KEY_INTERRUPTED) - module->bias -
			   !(frame->key & HW_KEY_INTERRUPTED);
	struct stat status;

	for (const struct range *range = choice->ranges;
	     range < choice->ranges + choice->range_count; range++)
		if (address >= range->start && address < range->end &&
		    stat(module->path, &status) == 0 && status.st_ino == range->inode)
			return true;
	return false;
}

bool hw_chosen_is_on_stack(const struct hw_caller *caller)
{
	struct hw_trace trace;

	hw_walk(caller, &trace);
	for (uint32_t i = 0; i < trace.depth; i++) {
		uint32_t id = trace.frames[i];
		uint8_t answer = id < REMEMBERED_FRAMES ? HW_LOAD(choice->answers[id]) : UNKNOWN;

		if (answer == UNKNOWN) {
			answer = is_inside(hw_frames_at(id)) ? INSIDE : OUTSIDE;
			if (id < REMEMBERED_FRAMES)
				HW_STORE(choice->answers[id], answer);
		}
		if (answer == INSIDE)
			return true;
	}
	return false;
}
