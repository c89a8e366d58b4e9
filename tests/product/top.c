/* `heapwhy top`, in a tmux server of the test's own. */
#include "tests/product/harness.h"

#define TMUX "LC_ALL=C.UTF-8 tmux -f /dev/null -S tmux "
#define SCREEN TMUX "capture-pane -p"
#define FIRST_SITE SCREEN " | grep -A1 ' site$' | tail -1"

static void enter(void)
{
	scratch_enter();
	build_host("watched.c", "");
}

static void leave(void)
{
	sh(TMUX "kill-server; [ -e stop ] || kill $(cat host.pid)");
	scratch_leave();
}

TestSuite(top, .init = enter, .fini = leave);

static void start_host(const char *conf)
{
	sh_ok("LD_PRELOAD=\"$LIBHEAPWHY\" HEAPWHY_CONF=output:app.hw,%s ./host & echo $! >host.pid",
	      conf);
}

/* Runs it in a shell, which then says how it ended and whether the terminal is as it was. */
static void start_top(const char *arguments)
{
	sh_ok("cat >script <<'END'\n"
	      "trap : INT; echo earlier output; before=$(stty -g)\n"
	      "sh -c 'echo $$ >top.pid; exec \"$HEAPWHY\" top --interval 0.2 %s'; status=$?\n"
	      "[ $before = $(stty -g) ] && echo restored with $status; sleep 60\n"
	      "END\n" TMUX "new-session -d -x 100 -y 30 sh script",
	      arguments);
}

static void await(const char *command, const char *pattern)
{
	struct outcome outcome = sh(
		"for i in $(seq 600); do %s | grep -qE -- '%s' && exit; sleep 0.05; done; " SCREEN
		"; false",
		command, pattern);

	cr_assert_eq(outcome.status, 0, "no /%s/ from `%s` on:\n%s", pattern, command, outcome.out);
}

static void press(const char *keys)
{
	sh_ok(TMUX "send-keys %s", keys);
}

static void expect_restored(const char *words)
{
	await(SCREEN, words);
	cr_expect_str_eq(sh_ok(TMUX "display -p '#{alternate_on} #{cursor_flag}'"), "0 1\n");
}

Test(top, keys_sort_and_open_a_stack_until_the_process_ends)
{
	start_host("");
	start_top("app.hw");
	await(SCREEN, "^host  pid [0-9]+ .* running");
	await(SCREEN, "^  gaps between blocks +3[0-9.]+ MiB");
	await(FIRST_SITE, "^ +96.0 MiB .* hold_table");
	press("p");
	await(FIRST_SITE, "pin_slab");
	press("g");
	await(FIRST_SITE, "grow_list");
	press("c");
	await(FIRST_SITE, "iB/s  churn_buffer");
	await(SCREEN, " 0 B/s  hold_table");
	press("Enter");
	await(SCREEN, " 1 serve_requests .*watched.c:[0-9]+");
	press("Escape");
	await(FIRST_SITE, "churn_buffer");
	press("l Down Up Enter");
	await(SCREEN, "^96.0 MiB live in 1 block");
	press("v");
	await(SCREEN, "^Why .*640-byte class");

	sh_ok("touch stop");
	await(SCREEN, "^host .* exited");
	press("q");
	expect_restored("restored with 0");
	await(SCREEN " | head -2 | tr -d '\\n'", "^earlier outputrestored");
}

Test(top, it_survives_a_resize_compaction_and_a_kill)
{
	start_host("max_size:64KiB,interval:2ms,overhead:50");
	start_top("app.hw");
	await(FIRST_SITE, "hold_table");
	sh_ok(TMUX "resize-window -x 2 -y 1; sleep 0.2; " TMUX "resize-window -x 44 -y 10");
	await(FIRST_SITE, "^ +96.0 MiB  hold_table");
	sh_ok(TMUX "resize-window -x 140 -y 50");
	await(SCREEN " | tail -1", "^q quit");

	sh_ok("ln app.hw old.hw; while [ app.hw -ef old.hw ]; do sleep 0.05; done");
	await(SCREEN " | awk -v old=$(\"$HEAPWHY\" top old.hw 2>/dev/null | awk '{ print $5 == "
		     "\"s\" ? $4 : 1; exit }') "
		     "'$5 == \"s\" && $4 > old'",
	      "running");
	sh_ok("kill -KILL $(cat host.pid); rm host.pid");
	await(SCREEN, "killed");
	press("C-c");
	expect_restored("restored with 0");
}

Test(top, keys_work_while_an_analysis_is_stuck_or_fails)
{
	sh_ok("touch stop; \"$HEAPWHY\" run -q -o app.hw -- ./host");
	start_top("app.hw");
	await(SCREEN, "exited");
	sh_ok("rm app.hw");
	await(SCREEN, "cannot read app.hw");

	/* Opening a FIFO takes as long as any recording could. */
	sh_ok("mkfifo app.hw; sleep 0.5");
	press("c");
	await(SCREEN, "▼churn");
	sh_ok("kill -TERM $(cat top.pid)");
	expect_restored("restored with 143");
}

Test(top, a_file_that_is_no_recording_gets_one_line_on_the_old_screen)
{
	start_top("host");
	expect_restored("restored with 2");
	await(SCREEN, "^heapwhy: cannot read host: it is not a heapwhy recording$");
}

Test(top, a_name_cannot_drive_the_terminal)
{
	sh_ok("touch stop; name=$(printf 'a\\033[7m\\t\\377b'); cp host \"$name\"; \"$HEAPWHY\" "
	      "run -q -o app.hw -- \"./$name\"");
	start_top("app.hw");
	await(SCREEN, "^a\\?\\[7m\\?.b  pid");
}

Test(top, without_a_terminal_it_prints_once)
{
	start_host("");
	await("\"$HEAPWHY\" top --by pinned app.hw 2>&1 | grep -A1 ' site$'", "pin_slab");
	sh_ok("touch stop");
	await("\"$HEAPWHY\" top app.hw", "exited");
	cr_expect_null(strchr(sh_ok("\"$HEAPWHY\" top app.hw"), '\033'));

	json_t *picture = sh_json("\"$HEAPWHY\" top --json --top 2 - <app.hw");
	cr_expect(json_equal(json_at(picture, "verdict"),
			     sh_json("\"$HEAPWHY\" verdict --json - <app.hw")));
	cr_expect_eq(json_array_size(json_at(picture, "sites.live")), 2);
	expect_near(picture, "sites.live.0.allocated_bytes_per_second",
		    96 * MIB / number_at(picture, "churn_seconds"),
		    0.03 * 96 * MIB / number_at(picture, "churn_seconds"));
}
