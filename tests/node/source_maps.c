/* TypeScript and bundles, as a real bundler makes them, are named by their sources. */
#include <stdlib.h>

#include "tests/product/harness.h"

static void enter(void)
{
	scratch_enter();
	if (sh("esbuild --version && node -e 'process.exit(+(parseInt(process.versions.node) < "
	       "20))'")
		    .status != 0)
		cr_skip_test("esbuild or Node.js 20 is not installed");
	sh_ok("mkdir -p src node_modules/@web/rows && cp \"$SOURCE\"/tests/node/sessions.ts src && "
	      "echo 'exports.makeRows = function () { return new Array(900).fill(0) }' "
	      ">node_modules/@web/rows/index.js");
}

TestSuite(source_maps, .init = enter, .fini = scratch_leave);

static void bundle(const char *flags)
{
	sh_ok("esbuild src/sessions.ts --bundle --minify --platform=node --charset=utf8 "
	      "--outfile='my dist/app.js' --log-level=error %s",
	      flags);
}

static void expect_place(const char *function, const char *text)
{
	json_t *site = site_of(function);

	expect_text(site, "module", "src/sessions.ts");
	cr_expect_eq(number_at(site, "line"),
		     strtod(sh_ok("grep -n '%s' '%s'", text, text_at(site, "file")), NULL));
}

static void expect_sources(void)
{
	expect_place("rememberSession", "function rememberSession");
	expect_place("keepUpload", "Buffer.alloc");
	expect_text(site_of("exports.makeRows"), "module", "@web/rows");
}

/* Only `run` keeps names at its end, so these are left to the reader. */
static void record_preloaded(void)
{
	sh_ok("LD_PRELOAD=\"$LIBHEAPWHY\" HEAPWHY_CONF=output:app.hw node 'my dist/app.js'");
}

static bool names_a_source(void)
{
	return strstr(sh_ok("\"$HEAPWHY\" sites --json app.hw"), "sessions.ts");
}

Test(source_maps, a_minified_bundle_names_its_sources_and_the_recording_keeps_them)
{
	bundle("--sourcemap");
	sh_ok("\"$HEAPWHY\" run -q -o app.hw -- node 'my dist/app.js' && rm -r 'my dist'");
	expect_sources();
}

Test(source_maps, a_map_within_the_script_is_read)
{
	bundle("--sourcemap=inline");
	record_preloaded();
	expect_sources();
}

Test(source_maps, a_map_that_is_not_deployed_is_found_in_a_debug_directory)
{
	bundle("--sourcemap=external");
	record_preloaded();
	expect_sources();
	sh_ok("mkdir maps && mv 'my dist/app.js.map' maps");
	cr_expect_not(names_a_source());
	sh_ok("\"$HEAPWHY\" sites --debug-dir maps app.hw | grep rememberSession");
}

Test(source_maps, a_later_build_or_a_broken_map_names_nothing)
{
	bundle("--sourcemap");
	record_preloaded();
	sh_ok("truncate -s 100 'my dist/app.js.map'");

	struct outcome broken = sh("\"$HEAPWHY\" sites app.hw");
	cr_expect(broken.status == 0 && count_lines(broken.err) == 1 &&
			  strstr(broken.err, "is not JSON"),
		  "%s", broken.err);
	sh_ok("sed -i '1i console.log(\"a new first line\");' src/sessions.ts");
	bundle("--sourcemap");
	cr_expect_not(names_a_source());
}
