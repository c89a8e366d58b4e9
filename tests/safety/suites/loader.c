/* The dynamic loader works as usual, and sites follow what it has loaded. */
#include "tests/safety/harness.h"

#include <string.h>

SAFETY_SUITE(loader);

TestBothModes(loader, a_dl_iterate_phdr_callback_may_allocate)
{
	expect_unharmed(mode, "loader/phdr_callback");
}

TestBothModes(loader, dlerror_is_the_hosts_alone)
{
	expect_unharmed(mode, "loader/dlerror_kept");
}

static void expect_plugin_site(const char *mode, const char *function, const char *module)
{
	json_t *site = expect_landmark(mode, "app.hw", function);
	const char *stack = json_dumps(json_at(site, "stack"), 0);

	cr_expect_str_eq(text_at(site, "module"), module);
	/* A walk by the other plugin's frame size would not get out to the caller. */
	cr_expect(strstr(stack, "\"run_plugin\""), "%s", stack);
}

TestBothModes(loader, a_reused_address_belongs_to_the_plugin_of_its_time)
{
	expect_unharmed(mode, "loader/reload " PLUGINS "first.so " PLUGINS "second.so");
	expect_plugin_site(mode, "landmark_in_first_plugin", "first.so");
	expect_plugin_site(mode, "landmark_in_second_plugin", "second.so");
}
