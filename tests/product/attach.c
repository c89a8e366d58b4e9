/* `heapwhy attach`. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/product/instances.h"
#include "tests/product/running.h"

RUNNING_SUITE(attach);

#define UNSHARE "unshare --mount --pid --fork --mount-proc --kill-child "
#define AS_NOBODY "setpriv --reuid 65534 --regid 65534 --clear-groups "
/* What the loader has written into each object, which is where the hooks go. */
#define LINKS                                                                                      \
	"awk '/ r--p / && /\\/(host|libstdc)/ { last[$6] = $1 } "                                  \
	"/ rw-p / && /\\/host/ { print $1 } END { for (f in last) print last[f] }' "               \
	"/proc/$PID/maps | sort | while IFS=- read from to; do "                                   \
	"dd if=/proc/$PID/mem bs=4096 skip=$((0x$from / 4096)) count=$(((0x$to - 0x$from) / "      \
	"4096)) status=none; done | od -An -v -tx8 -w8 | sed 's/ //'"

static void expect_the_leaking_line(json_t *verdict)
{
	expect_text(verdict, "verdict", "leak");
	expect_text(verdict, "sampling.mode", "attached");
	expect_text(verdict, "findings.0.sites.0.function", "audit_request");
	expect_near(verdict, "findings.0.sites.0.line",
		    strtod(sh_ok("grep -n 'the leaking line' "
				 "\"$SOURCE\"/tests/product/hosts/unprepared.cc"),
			   NULL),
		    0);
	expect_ledger_adds_up(verdict);
}

/* How many of the links of the host and of libstdc++ lead into the sampler. */
static int count_hooks(void)
{
	return (int)strtol(
		sh_ok("range=$(awk '/ r-xp .*memfd:heapwhy/ { print $1 }' /proc/$PID/maps); " LINKS
		      " | "
		      "awk -v from=0000${range%%-*} -v to=0000${range#*-} "
		      "'$1 \"\" >= from && $1 \"\" < to { n++ } END { print n + 0 }'"),
		NULL, 10);
}

/* It is then in a process group of its own, whose number is in attach.pid. */
static void start_attach(void)
{
	sh_ok("set -m; \"$HEAPWHY\" attach -o app.hw $PID 2>said & echo $! >attach.pid; "
	      "until grep -q Attached said; do kill -0 $! && sleep 0.02 || exit; done");
}

static void await_no_hooks(void)
{
	for (int i = 0; i < 100 && count_hooks() > 0; i++)
		sh_ok("sleep 0.2");
	cr_expect_eq(count_hooks(), 0);
}

Test(attach, it_names_the_leaking_line_unhooks_and_can_attach_again)
{
	start_unprepared("replacing-leak");
	sh_ok("ls /proc/$PID/fd /proc/$PID/task >before");
	for (int round = 0; round < 2; round++) {
		json_t *verdict = verdict_of_running("attach --duration 4s");

		expect_the_leaking_line(verdict);
		cr_expect_null(json_at(verdict, "findings.0.sites.1"));
		sh_ok("\"$HEAPWHY\" sites app.hw | grep -E '^ *[1-9][0-9.]{3} MiB .*before the "
		      "attach'");
		cr_expect_eq(count_hooks(), 0);
	}
	sh_ok("ls /proc/$PID/fd /proc/$PID/task | cmp - before && [ ! -s out.txt ]");
}

Test(attach, replacing_memory_from_before_is_no_leak)
{
	start_unprepared("replacing");

	json_t *verdict = verdict_of_running("attach --duration 4s");
	expect_text(verdict, "verdict", "healthy");
	expect_ledger_adds_up(verdict);
}

Test(attach, a_queue_grows_by_what_is_added_less_what_goes_from_before)
{
	start_unprepared("backlog");

	json_t *verdict = verdict_of_running("attach --duration 4s");
	expect_text(verdict, "verdict", "leak");
	expect_mention(verdict, "findings.0.sites.0.function", "enqueue");
	cr_expect_lt(number_at(verdict, "findings.0.bytes"),
		     0.75 * number_at(verdict, "findings.0.sites.0.live_bytes"));
}

Test(attach, buffers_from_before_that_grow_at_each_append_are_named)
{
	require_tracing();
	sh_ok("cat >host.c <<'END'\n"
	      "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\n"
	      "char *logs[4]; size_t sizes[4];\n"
	      "void append(int i, size_t more) { logs[i] = realloc(logs[i], sizes[i] + more);\n"
	      "memset(logs[i] + sizes[i], 1, more); sizes[i] += more; }\n"
	      "int main(void) { for (int i = 0;; i++, usleep(10000)) {\n"
	      "append(i %% 4, i < 4 ? 16 << 20 : 30000); if (i == 4) fclose(fopen(\"ready\", "
	      "\"w\")); } }\n"
	      "END\n"
	      "cc -g host.c -o host");
	start_running("./host");

	json_t *verdict = verdict_of_running("attach --duration 4s");
	expect_text(verdict, "verdict", "leak");
	expect_text(verdict, "findings.0.sites.0.function", "append");
	expect_near(site_of("append"), "live_blocks", 4, 0);
}

Test(attach, deleting_memory_from_before_is_a_mass_deletion)
{
	start_unprepared("purging");
	start_attach();
	sh_ok("touch purge; sleep 6; kill -INT $(cat attach.pid); "
	      "tail -s 0.05 --pid $(cat attach.pid) -f /dev/null");

	json_t *verdict = sh_json("\"$HEAPWHY\" verdict --json app.hw");
	expect_text(verdict, "findings.0.kind", "mass-deletion");
	expect_text(verdict, "findings.0.sites.0.function", "replace_entry");
}

Test(attach, a_library_that_is_loaded_later_is_covered)
{
	start_unprepared("plugin");
	start_attach();
	sh_ok("printf '#include <stdlib.h>\\n#include <string.h>\\nvoid work(void) { "
	      "memset(malloc(9000), 1, 9000); }' | cc -g -shared -fPIC -xc - -o new.so; "
	      "mv new.so plugin.so; sleep 4; kill -INT $(cat attach.pid); "
	      "tail -s 0.05 --pid $(cat attach.pid) -f /dev/null");
	expect_text(site_of("work"), "module", "plugin.so");
	cr_expect_gt(number_at(site_of("work"), "live_bytes"), 4 * MIB);
}

Test(attach, blocks_that_are_freed_through_a_pointer_are_no_leak)
{
	require_tracing();
	sh_ok("echo 'void free(void *); void (*release)(void *) = free;' | cc -shared -fPIC -xc - "
	      "-o librelease.so; "
	      "cat >host.c <<'END'\n"
	      "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
	      "extern void (*release)(void *);\n"
	      "void by_variable(size_t size) { release(malloc(size)); }\n"
	      "void by_argument(void (*drop)(void *)) { drop(malloc(900)); }\n"
	      "void resized(void (*drop)(void *), void *none) { drop(realloc(none, 500)); }\n"
	      "void aligned(void (*drop)(void *)) { drop(aligned_alloc(16, 700)); }\n"
	      "int main(void) { void (*drop)(void *) = free; fclose(fopen(\"ready\", \"w\"));\n"
	      "for (;; usleep(1000)) for (int i = 0; i < 50; i++) { by_variable(rand() %% 9000); "
	      "by_argument(drop); resized(drop, NULL); aligned(drop); } }\n"
	      "END\n"
	      "cc -g host.c \"$PWD\"/librelease.so -o host");
	start_running("./host");
	expect_text(verdict_of_running("attach --duration 3s"), "verdict", "healthy");
	cr_expect_lt(number_at(site_of("by_variable"), "live_bytes"), MIB);
	for (const char **name = (const char *[]){ "by_argument", "resized", "aligned", NULL };
	     *name; name++)
		cr_expect_lt(number_at(site_of(*name), "live_bytes"), MIB, "%s", *name);
	cr_expect_gt(number_at(site_of("by_argument"), "frees"),
		     0.9 * number_at(site_of("by_argument"), "allocations"));
}

Test(attach, the_process_is_unhooked_whatever_is_killed)
{
	start_unprepared("healthy");
	start_attach();
	cr_expect_gt(count_hooks(), 0);
	expect_one_line_refusal("attach $PID", "another heapwhy");
	sh_ok("kill -KILL $(cat attach.pid)");
	await_no_hooks();
	start_attach();
	sh_ok("pkill -KILL -P $(cat attach.pid)");
	await_no_hooks();
	verdict_of_running("attach --duration 100ms");
}

Test(attach, it_reaches_another_users_process_in_other_namespaces)
{
	require_root(UNSHARE "true");
	build_host("unprepared.cc", "");
	start_running("mkdir private; chmod 777 .; " UNSHARE
		      "sh -c 'mount -t tmpfs none private && "
		      "mv host private && exec " AS_NOBODY "private/host leak'");
	setenv("PID", sh_ok("printf $(pgrep -P $PID)"), true);
	expect_the_leaking_line(verdict_of_running("attach --duration 4s"));
}

Test(attach, it_reaches_a_process_whose_root_has_no_proc)
{
	require_root("chroot / true");
	build_host("unprepared.cc", "");
	start_running("cp --parents -L $(ldd host | grep -o '/[^ ]*') .; "
		      "chroot . /host leak");
	expect_the_leaking_line(verdict_of_running("attach --duration 4s"));
	sh_ok("! ls -A | grep heapwhy");
}

Test(attach, it_names_the_code_in_debians_redis_from_outside_its_namespaces)
{
	require_root(UNSHARE "true");
	start_running("(until redis-cli -s socket ping; do sleep 0.02; done; touch ready) "
		      ">/dev/null 2>&1 & " UNSHARE
		      "redis-server --port 0 --unixsocket socket --save ''");
	setenv("PID", sh_ok("printf $(pgrep -P $PID)"), true);
	sh_ok("for round in $(seq 1000); do seq -f \"SET key:$round:%%g $(printf %%0400d 1)\" 2000 "
	      "| "
	      "redis-cli -s socket --pipe || break; sleep 0.05; done >/dev/null 2>&1 &");

	json_t *verdict = verdict_of_running("attach --duration 5s");
	expect_text(verdict, "verdict", "leak");
	expect_text(verdict, "findings.0.sites.0.module", "redis-server");
	/* Redis 7 copies the value in setCommand, and Redis 8 keeps the one that it parsed. */
	expect_mention(verdict, "findings.0.sites.0.stack", "readQueryFromClient");
	expect_ledger_adds_up(verdict);
	cr_expect_str_eq(sh_ok("redis-cli -s socket ping"), "PONG\n");
}

Test(attach, a_seccomp_filter_is_read_and_its_list_of_calls_is_enough)
{
	require_root("unshare --mount true && grep -q 'Seccomp:.0' /proc/self/status");
	start_unprepared("confined");
	for (int round = 0; round < 2; round++)
		expect_the_leaking_line(verdict_of_running("attach --duration 3s"));
	sh_ok("kill $PID");
	start_running("./host confined-closely");
	expect_one_line_refusal("attach $PID", "may forbid memfd_create");
	sh_ok("! grep memfd /proc/$PID/maps && kill -0 $PID");
}

Test(attach, it_refuses_a_stopped_traced_or_static_process_and_points_to_watch)
{
	start_unprepared("healthy");
	sh_ok("kill -STOP $PID; until grep -q 'State:.T' /proc/$PID/status; do :; done");
	expect_one_line_refusal("attach $PID", "it is stopped. `heapwhy watch");
	sh_ok("kill -CONT $PID; strace -qo /dev/null -p $PID >/dev/null 2>&1 & "
	      "while grep -q 'TracerPid:.0' /proc/$PID/status; do kill -0 $! || exit; done");
	expect_one_line_refusal("attach $PID", "is tracing it");
	sh_ok("kill $PID; mv host dynamic");
	build_host("restless.c", "-static 2>/dev/null");
	start_running("./host nanosleep");
	expect_one_line_refusal("attach $PID", "static");
}

/* Its one wait cannot be begun again without moving its deadline. */
Test(attach, with_no_safe_moment_it_leaves_the_process_untouched)
{
	require_tracing();
	build_host("restless.c", "");
	start_running("./host sigtimedwait 100000");
	expect_one_line_refusal("attach $PID", "left untouched");
	sh_ok("! grep memfd /proc/$PID/maps && [ ! -s out.txt ]");
}

Test(attach, waits_keep_their_deadlines_while_no_moment_is_safe)
{
	require_tracing();
	sh_ok("cat >sorting.c <<'END'\n"
	      "#include <stdio.h>\n#include <stdlib.h>\n#include <sys/epoll.h>\n"
	      "static int compare(const void *a, const void *b) {\n"
	      "int set = epoll_create1(0); fclose(fopen(\"ready\", \"w\"));\n"
	      "for (;;) printf(\"%%d\\n\", epoll_wait(set, &(struct epoll_event){ 0 }, 1, 20)); }\n"
	      "int main(void) { setbuf(stdout, NULL); qsort((int[2]){ 0 }, 2, 4, compare); }\n"
	      "END\n"
	      "cc sorting.c -o sorting");
	start_running("./sorting");
	expect_one_line_refusal("attach $PID", "left untouched");
	/* Of 250. Were each stop to begin the wait again, there would be a few dozen. */
	cr_expect_gt(strtol(sh_ok("! grep -qv '^0$' out.txt && wc -l <out.txt"), NULL, 10), 150);
}

Test(attach, it_refuses_a_process_that_the_sampler_would_push_over_its_limit)
{
	make_cgroup("memory");
	build_host("unprepared.cc", "");
	start_running("./enter ./host healthy");
	sh_ok("echo $(($(cat group/memory.usage_in_bytes) + 3000000)) "
	      ">group/memory.limit_in_bytes; "
	      "echo 0 >group/memory.swappiness");
	expect_one_line_refusal("attach --duration 1s $PID", "raise the limit first");
	sh_ok("! grep memfd /proc/$PID/maps && echo 200M >group/memory.limit_in_bytes");
	verdict_of_running("attach --duration 100ms");
}

Test(attach, it_says_why_the_process_could_not_take_the_sampler)
{
	require_tracing();
	start_running("prlimit --nofile=20 perl -e 'open F, \">ready\"; "
		      "1 while open $files[@files], \"/dev/null\"; sleep 60'");
	expect_one_line_refusal("attach --duration 1s $PID", "Too many open files");
}

Test(attach, it_refuses_a_process_that_needs_the_rest_of_its_address_space)
{
	require_tracing();
	start_running("prlimit --as=300000000 perl -e 'my $n = 270e6; { my $once = \"\"; "
		      "vec($once, $n, 8) = 1; undef $once } "
		      "open F, \">ready\"; sleep 60'");
	sh_ok("prlimit --pid $PID --as=$(awk '/VmPeak/ { print ($2 + 2000) * 1024 }' "
	      "/proc/$PID/status)");
	expect_one_line_refusal("attach --duration 1s $PID", "RLIMIT_AS");
}

Test(attach, from_within_the_cgroup_it_asks_for_more_room_and_would_die_first)
{
	make_cgroup("memory");
	build_host("unprepared.cc", "");
	start_running("./enter ./host healthy");
	sh_ok("echo $(($(cat group/memory.usage_in_bytes) + 20000000)) "
	      ">group/memory.limit_in_bytes; "
	      "echo 0 >group/memory.swappiness");
	cr_expect(strstr(sh("./enter \"$HEAPWHY\" attach --duration 1s $PID").err,
			 "outside the cgroup"));
	sh_ok("./enter \"$HEAPWHY\" watch -q -o app.hw $PID & until [ -s app.hw ]; do sleep 0.05; "
	      "done; "
	      "score=$(cat /proc/$!/oom_score_adj); kill $!; wait; [ $score = 1000 ]");
}

Test(attach, a_terminals_timeout_is_not_begun_again)
{
	require_tracing();
	start_running(
		"python3 -c 'import os, termios, time, tty\n"
		"_, line = os.openpty(); tty.setraw(line); mode = termios.tcgetattr(line)\n"
		"mode[6][termios.VMIN], mode[6][termios.VTIME] = 0, 50\n"
		"termios.tcsetattr(line, 0, mode); open(\"ready\", \"w\"); start = time.time()\n"
		"os.read(line, 1); print(time.time() - start)'");
	sh("sleep 2; \"$HEAPWHY\" attach -q -o app.hw --duration 100ms $PID; tail -s 0.05 --pid "
	   "$PID -f /dev/null");
	cr_expect_lt(strtod(sh_ok("cat out.txt"), NULL), 6.5);
}

Test(attach, it_names_the_rights_that_another_users_process_takes)
{
	require_root("setpriv --bounding-set -kill true");
	build_host("unprepared.cc", "");
	start_running("chmod 777 .; setpriv --reuid 65534 ./host healthy");
	cr_expect(strstr(sh("setpriv --bounding-set -kill \"$HEAPWHY\" attach $PID").err,
			 "CAP_KILL"));
	cr_expect(strstr(sh("setpriv --bounding-set -all,+sys_ptrace \"$HEAPWHY\" attach $PID").err,
			 "CAP_DAC_OVERRIDE"));
}

static void expect_deadline_kept(const char *call)
{
	char command[60];

	require_tracing();
	build_host("restless.c", "");
	snprintf(command, sizeof command, "./host %s 6000", call);
	start_running(command);
	sh_ok("sleep 2");
	verdict_of_running("attach --duration 100ms");
	/* A wait that began again would be 2 s late, and the host checks that none ends early. */
	expect_near(sh_json("rm ready; tail -s 0.05 --pid $PID -f /dev/null; cat late.json"),
		    "late_ms", 0, 1500);
}

Test(attach, epoll_wait_keeps_its_deadline)
{
	expect_deadline_kept("epoll_wait");
}

Test(attach, nanosleep_keeps_its_deadline)
{
	expect_deadline_kept("nanosleep");
}

static void expect_no_harm(int rounds, const char *modes)
{
	require_tracing();
	build_host("restless.c", "");
	sh_ok("\"$SOURCE\"/tests/product/rounds.sh %d 1 %s >counts && ! grep ' 0$' counts", rounds,
	      modes);
}

Test(attach, rounds_do_no_harm_to_a_thread_that_waits)
{
	expect_no_harm(10, "nanosleep epoll_wait poll pselect sem_clockwait sigtimedwait recv");
}

Test(attach, rounds_fail_no_wait_that_has_just_begun_and_hide_no_signal)
{
	expect_no_harm(10, "hasty signalled");
}

Test(attach, rounds_do_no_harm_to_threads_that_work)
{
	expect_no_harm(10, "alone busy all");
}

Test(attach, a_level_heap_of_v8s_is_no_finding_and_is_said_to_be_unread)
{
	start_level_node();

	json_t *verdict = verdict_of_running("attach --duration 3s");
	expect_text(verdict, "verdict", "healthy");
	expect_mention(verdict, "notes", "V8's own heap");
}
