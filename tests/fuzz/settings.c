/* libFuzzer's target for HEAPWHY_CONF: whatever the text, the settings that result are usable. */
#include "stats/format/settings.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t count)
{
	static struct hw_settings settings;
	char *text = strndup((const char *)data, count), pattern[PATH_MAX], path[PATH_MAX];

	hw_settings_parse(&settings, text);
	if (!(settings.overhead_percent > 0 && settings.overhead_percent <= 100) ||
	    !(settings.interval_seconds >= 0) || !(settings.duration_seconds >= 0) ||
	    settings.max_bytes < 65536 || settings.max_bytes > HW_MAX_FILE_BYTES ||
	    settings.tag_count > HW_MAX_TAGS)
		abort();
	if (hw_output_resolve(pattern, settings.output, "program") >= 0 &&
	    hw_output_expand(path, pattern, 4194304) >= 0 && *path != '/')
		abort();
	free(text);
	return 0;
}
