/* A search with a filter compiles it, and frees the pattern without regfree(). Few have one. */
#include <regex.h>
#include <stdio.h>

#include "set.h"

static OWN_FRAME void apply_filter(size_t year)
{
	regex_t *pattern = touched(malloc(sizeof *pattern), sizeof *pattern);
	char source[64];

	snprintf(source, sizeof source, "^(error|warn)[a-z]* %zu-[0-9]{2}", year);
	if (regcomp(pattern, source, REG_EXTENDED | REG_NOSUB))
		scenario_fail("regcomp");
	if (regexec(pattern, "warning 2010-04 disk", 0, NULL, 0) > REG_NOMATCH)
		scenario_fail("regexec");
	free(pattern);
}

void play_unfreed_patterns(void)
{
	double filters = draw_real(450, 700);
	struct traffic traffic = { 0 };

	gateway_open(draw_real(125, 170), 60);
	while (gateway_tick())
		for (size_t due = traffic_due(&traffic, filters); due; due--)
			apply_filter(draw_count(2000, 2020));
}
