/* The completions, the manual pages and the tutorial keep up with the product. */
#include "tests/product/harness.h"

SUITE(manual);

/* `offer WORD...` prints what bash would offer for the last word. */
#define OFFER                                                                                      \
	". \"$SOURCE\"/packaging/completion/heapwhy; offer() { COMP_WORDS=(\"$HEAPWHY\" \"$@\"); " \
	"COMP_CWORD=$#; _heapwhy \"$HEAPWHY\" \"${!#}\"; printf '%%s\\n' \"${COMPREPLY[@]}\" | "   \
	"sort | xargs; }; "

static void expect_offer(const char *words, const char *expected)
{
	char *offered = sh_ok(OFFER "offer %s", words);

	offered[strcspn(offered, "\n")] = '\0';
	cr_expect_str_eq(offered, expected, "`%s` offers \"%s\"", words, offered);
}

Test(manual, bash_offers_every_option_of_every_command)
{
	char *missing = sh_ok(
		OFFER
		"for command in $(offer '' | tr ' ' '\\n' | grep -v ^-); do echo $command >>seen; "
		"offered=\" $(offer $command -) \"; for option in $(\"$HEAPWHY\" help $command | "
		"grep -E '^ {2,6}-' | cut -c-22 | grep -oE ' --?[a-z][a-z-]*( |,|$)' | tr -d ,); "
		"do "
		"[[ $offered == *\" $option\"* ]] || echo $command $option; done; done");

	cr_expect_str_empty(missing, "%s", missing);
	sh_ok("\"$HEAPWHY\" --help | sed -n 's/^  \\([a-z]*\\) .*/\\1/p' | sort | diff - seen >&2");
}

Test(manual, bash_offers_values_and_the_program_to_run)
{
	expect_offer("ver", "verdict");
	expect_offer("sites --by ''", "allocations growth live peak pinned");
	expect_offer("sites --by = p", "peak pinned");
	expect_offer("verdict --fail-on leak,fr", "leak,fragmentation");
	expect_offer("export --format ''", "folded openmetrics pprof");
	expect_offer("verdict --limit ''", "");
	expect_offer("run -o app.hw --exa", "--exact");
	expect_offer("run --conf mode : exact -o app.hw -- sha256s",
		     sh_ok("compgen -c sha256s | sort | xargs printf '%%s ' | sed 's/ $//'"));
	expect_offer("run ls --exa", "");
}

static void expect_zsh_line(const char *typed, const char *expected)
{
	char *line = sh_ok(
		"PATH=\"$BUILD:$PATH\" TERM=vt100 zsh \"$SOURCE\"/tests/product/hosts/complete.zsh "
		"\"$SOURCE\"/packaging/completion 'heapwhy %s'",
		typed);

	cr_expect(strstr(line, expected), "`%s` became %s%s", typed, line, sh_ok("cat screen"));
}

Test(manual, zsh_completes_commands_options_values_and_files)
{
	if (sh("command -v zsh").status != 0)
		cr_skip_test("zsh is not installed");
	sh_ok("touch before.hw");
	expect_zsh_line("verd", "heapwhy verdict");
	expect_zsh_line("diff --fail-a", "--fail-above=");
	expect_zsh_line("sites --by pi", "--by pinned");
	expect_zsh_line("verdict --fail-on=leak,frag", "leak,fragmentation");
	expect_zsh_line("diff --json bef", "before.hw");
	expect_zsh_line("run -o app.hw -- sha256s", "sha256sum");
}

Test(manual, the_page_of_the_api_has_every_call_and_formats_cleanly)
{
	char *missing =
		sh_ok("cd \"$SOURCE\"; for name in $(grep ^HEAPWHY_API alloc/heapwhy.h | "
		      "grep -o 'heapwhy_[a-z_]*('  | tr -d '('); do "
		      "test $(grep -c \"$name\\b\" docs/heapwhy.3) -ge 3 || echo $name; done");

	cr_expect_str_empty(missing, "%s", missing);
	if (sh("command -v man").status == 0)
		cr_expect_str_empty(sh("man --warnings -l \"$SOURCE\"/docs/heapwhy.3").err);
}

Test(manual, the_page_of_the_command_has_every_command_and_option)
{
	char *missing = sh_ok("page=$(sed 's/\\\\-/-/g' \"$SOURCE\"/docs/heapwhy.1); for command "
			      "in $(\"$HEAPWHY\" --help | sed -n 's/^  \\([a-z]*\\) .*/\\1/p'); do "
			      "for word in \".SS $command\" $(\"$HEAPWHY\" help $command | grep -E "
			      "'^ {2,6}-' | grep -oE -- '--[a-z-]+' | tr '\\n' ' '); do "
			      "[[ $page == *\"$word\"* ]] || echo $command $word; done; done");

	cr_expect_str_empty(missing, "%s", missing);
}

Test(manual, the_tutorial_runs_as_written)
{
	char *output = sh_ok(
		"cp \"$SOURCE\"/examples/fragmenting.c app.c; sed -e "
		"\"s,^libdir=.*,libdir=$BUILD/.libs,\" -e "
		"\"s,^includedir=.*,includedir=$SOURCE/alloc,\" \"$BUILD\"/heapwhy.pc >heapwhy.pc; "
		"sed -n '/^```sh$/,/^```$/{/^```/!p}' \"$SOURCE\"/docs/tutorial.md >steps; "
		"PKG_CONFIG_PATH=$PWD PATH=$BUILD:$PATH bash -e steps 2>&1");

	cr_expect(strstr(output, "--isolate session_new -- COMMAND"), "%s", output);
	cr_expect(strstr(output, "\ngone: "), "%s", output);
	cr_expect(strstr(output, "No setting of glibc's"), "%s", output);
	sh_ok("test -s fixed.html");
}
