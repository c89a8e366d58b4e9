#include <netinet/in.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/product/harness.h"

static void stop_server(void)
{
	sh("[ ! -e server.pid ] || kill -9 $(cat server.pid)");
	scratch_leave();
}

TestSuite(symbols, .init = scratch_enter, .fini = stop_server);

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

#define ASKING "no_proxy='*' DEBUGINFOD_CACHE_PATH=$PWD/cache DEBUGINFOD_URLS=$(cat url) "
#define SITES "\"$HEAPWHY\" sites --json app.hw"

/* Serves ./served, and returns once it has that kind of file for ./host. */
static void start_debuginfod(const char *kind)
{
	if (sh("command -v debuginfod").status != 0)
		cr_skip_test("debuginfod is not installed");
	sh_ok("cc -shared -fPIC -D_GNU_SOURCE -o loopback.so "
	      "\"$SOURCE\"/tests/product/hosts/loopback.c; "
	      "DEBUGINFOD_URLS= LD_PRELOAD=$PWD/loopback.so debuginfod -d :memory: -c 1 -F served "
	      ">server.log 2>&1 & echo $! >server.pid; "
	      "id=$(readelf -n host | sed -n 's/.*Build ID: //p'); "
	      "until [ -s url ] && curl -sf --noproxy '*' -o /dev/null $(cat url)/buildid/$id/%s; "
	      "do kill -0 $! || exit; sleep 0.1; done",
	      kind);
}

Test(symbols, debuginfod_names_a_program_that_is_stripped_or_gone)
{
	record_names("", "mkdir served; objcopy --only-keep-debug host served/host; strip host");
	start_debuginfod("debuginfo");
	expect_line(site_named(sh_json(ASKING SITES), "inlined_site"), "inlined");
	expect_line(site_named(sh_json("rm -r host cache; " ASKING SITES), "inlined_site"),
		    "inlined");
}

Test(symbols, debuginfod_gives_the_part_that_dwz_has_moved)
{
	if (sh("command -v dwz").status != 0)
		cr_skip_test("dwz is not installed");
	record_names("-gdwarf-4", "mkdir served; cp host twin; dwz -m served/common -M /absent "
				  "host twin; cp host served");
	start_debuginfod("debuginfo");
	sh_ok("id=$(readelf -n served/common | sed -n 's/.*Build ID: //p'); until curl -sf "
	      "--noproxy '*' -o /dev/null $(cat url)/buildid/$id/debuginfo; do sleep 0.1; done");
	expect_line(site_named(sh_json("rm host; " ASKING SITES), "inlined_site"), "inlined");
}

Test(symbols, debuginfod_gives_the_binary_if_it_has_no_debug_file)
{
	record_names("-g0", "mkdir served; cp host served");
	start_debuginfod("executable");
	cr_expect(site_named(sh_json("rm host; " ASKING SITES), "app::cache::insert"));
}

/* A server that lets clients connect, and says nothing. Its URL is in ./url. */
static int listen_in_silence(void)
{
	struct sockaddr_in address = { AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	socklen_t size = sizeof address;
	int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	cr_assert(bind(listener, (struct sockaddr *)&address, size) == 0 &&
		  listen(listener, SOMAXCONN) == 0 &&
		  getsockname(listener, (struct sockaddr *)&address, &size) == 0);
	sh_ok("echo http://127.0.0.1:%d >url", ntohs(address.sin_port));
	return listener;
}

static int count_callers(int listener)
{
	int count = 0;

	for (int caller; (caller = accept4(listener, NULL, NULL, SOCK_CLOEXEC)) >= 0; count++)
		close(caller);
	return count;
}

Test(symbols, a_silent_debuginfod_is_spoken_of_and_asked_only_once)
{
	record_names("-O1", "true");
	sh_ok("mv app.hw other.hw");
	record_names("", "mkdir served; cp host served");
	start_debuginfod("debuginfo");
	sh_ok("rm host; " ASKING SITES "");

	/* The server is asked for the other's program. This one's is in the cache. */
	int listener = listen_in_silence();
	struct outcome names = sh(ASKING "\"$HEAPWHY\" names other.hw app.hw");
	cr_expect(strstr(names.err, "waiting for debuginfod") &&
			  strstr(names.err, "gave up on debuginfod"),
		  "%s", names.err);
	cr_expect_eq(count_callers(listener), 1);
	expect_line(site_of("inlined_site"), "inlined");
	/* An empty file there would say, to gdb too, that no server has it. */
	cr_expect_str_empty(sh_ok("find cache -name debuginfo -empty -newer url"));

	/* Each of these is read by a worker of its own. */
	sh_ok("DEBUGINFOD_TIMEOUT=2 " ASKING "\"$HEAPWHY\" serve --listen 0 other.hw >out & "
	      "trap 'kill $!' EXIT; until grep -q http out; do sleep 0.1; done; for i in 1 2 3; do "
	      "curl -sf --noproxy '*' --retry 9 --retry-all-errors -o heap $(cut -d ' ' -f 2 "
	      "out)debug/pprof/heap || exit; done");
	cr_expect_leq(count_callers(listener), 1);

	close(listener);
	struct outcome refused =
		sh("rm -r cache; " ASKING "\"$HEAPWHY\" sites other.hw 2>&1 | grep 'cannot ask'");
	cr_expect(count_lines(refused.out) == 1 && strstr(refused.out, "refused"), "%s",
		  refused.out);
}
