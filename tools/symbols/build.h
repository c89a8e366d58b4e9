/*
 * tools/symbols/build.h: the best names for a frame: those that the recording keeps, or those in
 * the build of its module.
 *
 * A build is opened when first needed. Recordings share it and its answers, and all builds are
 * closed when the last user releases them. To read many recordings of one program, retain them
 * throughout.
 */
#pragma once
#include "stats/recording/reader.h"

struct hw_build;

enum hw_names_origin {
	HW_NAMES_KEPT,
	HW_NAMES_FOUND,   /* better than any that the recording keeps */
	HW_NAMES_MISSING, /* it keeps none, and the build is not to be found */
};

struct hw_frame_names {
	const struct hw_frame_name *calls; /* innermost first */
	uint8_t count;                     /* at least one */
	enum hw_names_origin origin;
};

void hw_builds_retain(void);
void hw_builds_release(void);
/* Only while the builds are retained. */
struct hw_build *hw_build_of(const struct hw_module_identity *identity);
/* For a frame in that build's module. `directories` ends with NULL. */
struct hw_frame_names hw_build_names(struct hw_build *build, const struct hw_recording *recording,
				     uint32_t frame, const char *const *directories);
/* Says why names are missing. */
void hw_build_warn_once(struct hw_build *build);

/* In its module's file. A return address may be the first of the next line or function. */
static inline uint64_t hw_frame_address(const struct hw_recording *recording, uint32_t frame)
{
	const struct hw_recorded_frame *recorded = &recording->frames[frame];

	return recorded->address - recording->modules[recorded->module].bias -
	       (recorded->kind == HW_FRAME_CALL);
}
