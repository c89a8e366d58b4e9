#include <stdio.h>

#include "tests/product/harness.h"

SUITE(symbols);

/* Preloaded, so that the recording keeps no names and each reader must find them. */
static void record_names(const char *flags, const char *then)
{
	build_host("names.cc", flags);
	sh_ok("%s", then);
	sh_ok("LD_PRELOAD=\"$LIBHEAPWHY\" HEAPWHY_CONF=output:app.hw,mode:exact ./host");
}

static void expect_line(json_t *frame, const char *marker)
{
	expect_near(frame, "line",
		    strtod(sh_ok("grep -n '// %s line' \"$SOURCE\"/tests/product/hosts/names.cc",
				 marker),
			   NULL),
		    0);
	cr_expect(strstr(text_at(frame, "file"), "hosts/names.cc"));
	expect_text(frame, "module", "host");
}

Test(symbols, inlined_frames_have_their_own_names_and_lines)
{
	record_names("", "objcopy --remove-section .debug_aranges host");
	json_t *site = site_of("inlined_site");

	expect_line(site, "inlined");
	expect_text(site, "stack.1.function", "host_of_inlined");
	expect_line(json_at(site, "stack.1"), "calling");
	cr_expect(strstr(sh_ok("readelf -n host"), text_at(site, "build_id")));
}

Test(symbols, a_containers_insides_are_passed_over)
{
	record_names("", "true");
	expect_line(site_of("shop::Basket<long>::add"), "basket");
	record_names("-O0 -gdwarf-4", "true");
	expect_line(site_of("shop::Basket<long>::add"), "basket");
}

Test(symbols, names_are_demangled_from_the_symbol_table_alone)
{
	record_names("-g0", "true");
	cr_expect(json_is_null(json_at(site_of("shop::Basket<long>::add"), "line")));
	expect_near(site_of("app::cache::insert"), "live_bytes", 2 * MIB, 0);
	expect_near(site_of("app::cache::remove"), "live_bytes", 3 * MIB, 0);
}

/* Of the second largest site, which is inlined_site. */
static json_t *expect_no_names(struct outcome sites)
{
	json_t *site = json_at(json_loads(sites.out, 0, NULL), "sites.1");

	cr_expect(json_is_null(json_at(site, "function")) && json_is_null(json_at(site, "file")) &&
		  json_is_null(json_at(site, "line")));
	expect_text(site, "module", "host");
	return site;
}

Test(symbols, a_stripped_program_gives_module_and_offset_and_no_guess)
{
	record_names("-Wl,--export-dynamic-symbol=main", "cp host whole && strip host");
	json_t *site = expect_no_names(sh("\"$HEAPWHY\" sites --json app.hw"));

	cr_expect(strstr(
		sh_ok("addr2line -Cfie whole %lx", (unsigned long)number_at(site, "offset") - 1),
		"host_of_inlined"));
	cr_expect(strstr(sh_ok("\"$HEAPWHY\" sites app.hw"), "host+0x"));
}

Test(symbols, a_separate_debug_file_is_found_by_link_by_name_and_by_build_id)
{
	record_names("", "objcopy --only-keep-debug host host.debug && strip host && objcopy "
			 "--add-gnu-debuglink=host.debug host");
	const char *id = text_at(site_of("inlined_site"), "build_id");

	sh_ok("mkdir -p named ids/.build-id/%.2s && cp host.debug ids/.build-id/%.2s/%s.debug && "
	      "mv host.debug named",
	      id, id, id + 2);
	expect_no_names(sh("\"$HEAPWHY\" sites --json app.hw"));
	expect_line(site_named(sh_json("\"$HEAPWHY\" sites --json --debug-dir named app.hw"),
			       "inlined_site"),
		    "inlined");
	expect_line(site_named(sh_json("rm host; \"$HEAPWHY\" sites --json --debug-dir ids app.hw"),
			       "inlined_site"),
		    "inlined");
}

static void expect_rebuild_noticed(const char *flags, const char *other_flags)
{
	record_names(flags, "true");
	build_host("names.cc", other_flags);
	struct outcome sites = sh("\"$HEAPWHY\" sites --json app.hw");

	expect_no_names(sites);
	cr_expect(sites.status == 0 && count_lines(sites.err) == 1 && strstr(sites.err, "rebuilt"),
		  "%s", sites.err);
}

Test(symbols, a_rebuilt_program_is_noticed_and_not_misread)
{
	expect_rebuild_noticed("", "-O1");
}

Test(symbols, a_rebuild_is_noticed_without_a_build_id_too)
{
	record_names("-Wl,--build-id=none", "true");
	cr_expect(json_is_null(json_at(site_of("inlined_site"), "build_id")));
	expect_rebuild_noticed("-Wl,--build-id=none", "-O1 -Wl,--build-id=none");
}
