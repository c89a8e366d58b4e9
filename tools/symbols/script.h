/* tools/symbols/script.h: names frames in a generated script as its source has them. */
#pragma once
#include "stats/format/encoder.h"

struct hw_script;

/*
 * Reads the script of a frame that has a column, and its source map, where they were or else in one
 * of `directories`, which ends with NULL. NULL if it has no map; with a warning, if one is
 * unusable.
 */
struct hw_script *hw_script_open(const struct hw_frame_name *frame, const char *const *directories);
/* NULL will do. */
void hw_script_close(struct hw_script *script);
/* False if the map does not cover the frame. The texts last as long as the script. */
bool hw_script_translate(struct hw_script *script, const struct hw_frame_name *frame,
			 struct hw_frame_name *original);
