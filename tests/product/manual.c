/* The completions, the README and the manual keep up with the product. */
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

Test(manual, the_generated_pages_are_current)
{
	struct outcome changes = sh("cd \"$SOURCE\"/docs; for page in reference/commands.md "
				    "heapwhy.1; do ./generate \"$HEAPWHY\" $page | diff $page - || "
				    "exit; done");

	cr_expect_eq(changes.status, 0, "run `make reference`:\n%.2000s%.200s", changes.out,
		     changes.err);
}

#define CHECK_LINKS "\"$SOURCE\"/tests/product/check-links "
#define RUN_PAGE "\"$SOURCE\"/tests/product/run-page "

Test(manual, every_relative_link_leads_to_a_file_and_a_heading)
{
	char *broken =
		sh_ok("cd \"$SOURCE\"; " CHECK_LINKS "*.md $(find docs bench tests -name '*.md')");

	cr_expect_str_empty(broken, "%s", broken);
	sh_ok("echo '## A `b.c`\n[1](#a-bc) [2](#a) [3](a.md#a-bc) [4](b.md)' >a.md");
	cr_expect_str_eq(sh_ok(CHECK_LINKS "a.md"), "a.md: #a\na.md: b.md\n");
}

static int status_of_page(const char *language, const char *lines)
{
	return sh("echo '```sh\necho leak in a_b\n```\n```%s\n%s\n```' >page.md; " RUN_PAGE
		  "page.md",
		  language, lines)
		.status;
}

Test(manual, a_page_fails_if_a_command_does_not_do_what_it_says)
{
	cr_expect_eq(status_of_page("sh", "echo a \\\n b; false # exits with 1, prints \"a b\""),
		     0);
	cr_expect_eq(status_of_page("sh", "false | cat"), 1);
	cr_expect_eq(status_of_page("sh", "true # exits with 1"), 1);
	cr_expect_eq(status_of_page("sh", "echo a # prints \"a\" and \"b\""), 1);
	cr_expect_eq(status_of_page("text", "leak of 3 MiB in a_b"), 0);
	cr_expect_eq(status_of_page("text", "cache in a_b"), 1);
	cr_expect_eq(status_of_page("text", "leak in c_d"), 1);
	cr_expect_eq(status_of_page("sh in-vm", "docker run"), 0);
	cr_expect_eq(status_of_page("sh in-vm", "heapwhy verdict"), 1);
	cr_expect_eq(status_of_page("console", "true"), 1);
}

/* With the examples at hand, and the build in place of an installation. */
static void run_page(const char *page)
{
	struct outcome outcome =
		sh("mkdir examples && cp \"$SOURCE\"/examples/*.* examples && "
		   "sed -e \"s,^libdir=.*,libdir=$BUILD/.libs,\" "
		   "-e \"s,^includedir=.*,includedir=$SOURCE/alloc,\" \"$BUILD\"/heapwhy.pc "
		   ">heapwhy.pc && PKG_CONFIG_PATH=$PWD PATH=$BUILD:$PATH TMPDIR=$PWD "
		   "no_proxy=127.0.0.1 " RUN_PAGE "\"$SOURCE\"/%s",
		   page);

	cr_expect_eq(outcome.status, 0, "%s gave %d:\n%.3000s", page, outcome.status, outcome.err);
}

Test(manual, the_readme_runs_as_written)
{
	run_page("README.md");
}

/* A test for each page, so that they run side by side. */
#define GUIDE(page)                                                                                \
	Test(manual, the_guide_to_##page##_runs_as_written)                                        \
	{                                                                                          \
		run_page("docs/guide/" #page ".md");                                               \
	}

GUIDE(ci)
GUIDE(fragmentation)
GUIDE(incident)
GUIDE(production)
GUIDE(runtimes)
GUIDE(tuning)

Test(manual, every_page_of_the_guide_has_a_test)
{
	sh_ok("cd \"$SOURCE\"; sed -n 's/^GUIDE(\\(.*\\))$/\\1.md/p' tests/product/manual.c | "
	      "diff - <(ls docs/guide) >&2");
}
