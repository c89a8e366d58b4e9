/* Debian's redis-server, which links jemalloc itself. */
#include "tests/product/harness.h"

SUITE(redis);

/* Runs a script with the server up, and `cli` to talk to it. */
static json_t *serve(const char *script)
{
	sh_ok("cli() { redis-cli -s socket \"$@\"; }; "
	      "\"$HEAPWHY\" run -q -o app.hw -- redis-server --port 0 --unixsocket socket --save "
	      "'' >log & "
	      "trap 'kill $! 2>/dev/null' EXIT; "
	      "until cli ping >/dev/null 2>&1; do kill -0 $! && sleep 0.02 || exit; done; "
	      "%s; cli shutdown nosave; wait $!",
	      script);

	json_t *verdict = sh_json("\"$HEAPWHY\" verdict --json app.hw");
	expect_ledger_adds_up(verdict);
	cr_expect(json_is_true(json_at(verdict, "process.normally_on_jemalloc")));
	return verdict;
}

#define SET_VALUES(from, to)                                                                       \
	"seq " from " " to " | awk '{ printf "                                                     \
	"\"*3\\r\\n$3\\r\\nSET\\r\\n$%d\\r\\nkey:%d\\r\\n$400\\r\\n%0400d\\r\\n\", "               \
	"4 + length($1), $1, $1 }' | cli --pipe"

static double info(const char *field)
{
	return strtod(sh_ok("sed -n 's/^%s://p' info", field), NULL);
}

Test(redis, deleting_most_values_at_random_is_fragmentation)
{
	json_t *verdict = serve(
		SET_VALUES("1", "400000") "; "
					  "seq 1 400000 | awk 'BEGIN { srand(1) } rand() < 0.85 { "
					  "printf \"DEL key:%d\\r\\n\", $1 }' | cli --pipe; "
					  "cli memory purge; sleep 2; cli info memory >info");

	expect_text(verdict, "verdict", "fragmentation");
	expect_near(verdict, "ledger.slab_waste", info("allocator_frag_bytes"),
		    0.1 * info("allocator_frag_bytes"));
	expect_near(verdict, "rss_bytes", info("used_memory_rss"), 0.02 * info("used_memory_rss"));
	expect_mention(verdict, "findings.0.sites.0.stack", "sdsnewlen");
}

Test(redis, filling_without_end_is_a_leak_where_values_are_made)
{
	json_t *verdict = serve("for round in $(seq 40); do " SET_VALUES(
		"${round}0000", "${round}4999") "; sleep 0.1; done");

	expect_text(verdict, "verdict", "leak");
	expect_mention(verdict, "findings.0.sites.0.stack", "sdsnewlen");
	expect_mention(verdict, "findings.0.sites.0.stack", "processMultibulkBuffer");
	expect_text(verdict, "findings.0.sites.0.module", "redis-server");
	cr_expect_null(strstr(text_at(verdict, "findings.0.sites.0.function"), "alloc"));
}
