/* A router parses every message into a tree of small nodes, only to count its fields. */
#include <string.h>

#include "set.h"

struct value {
	struct value *children, *next;
	char *text;
};

static OWN_FRAME const char *parse_value(const char *input, struct value **slot)
{
	struct value *value = *slot = calloc(1, sizeof *value);

	if (!value)
		scenario_fail("calloc");
	if (*input != '[') {
		size_t length = strcspn(input, ",]");

		value->text = strndup(input, length);
		return input + length;
	}
	for (slot = &value->children; *input != ']'; slot = &(*slot)->next)
		input = parse_value(input + 1, slot);
	return input + 1;
}

static void free_values(struct value *value)
{
	while (value) {
		struct value *next = value->next;

		free_values(value->children);
		free(value->text);
		free(value);
		value = next;
	}
}

void play_message_trees(void)
{
	static const char *const messages[] = {
		"[quote,[ACME,12.5,300],[bid,[1,2,3,4]],[ask,[5,6,7,8]],venue]",
		"[trade,[[id,771],[price,12.75],[flags,[odd,late]]],cleared]",
		"[heartbeat,[node,7],[lag,0.2]]",
	};

	shop_open(draw_real(6, 9), 10);
	while (run_progress() < 1) {
		for (size_t left = draw_count(500, 2000); left; left--) {
			struct value *tree;

			parse_value(messages[draw_count(0, 2)], &tree);
			free_values(tree);
		}
	}
}
