/* Names that someone else chose cannot put control characters on a terminal. */
#include "tests/safety/harness.h"

#include <string.h>

SAFETY_SUITE(terminal);

/* For bash: a new title, a cleared screen, a carriage return, DEL, and CSI as UTF-8. */
#define CONTROLS "$'\\e]0;title\\a\\e[2J\\r\\x7f\\xc2\\x9b'"

static void expect_no_controls(const char *what, const char *text)
{
	for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
		bool is_c0 = (*byte < ' ' && *byte != '\n' && *byte != '\t') || *byte == 0x7f;
		bool is_c1 = byte[0] == 0xc2 && byte[1] >= 0x80 && byte[1] <= 0x9f;

		cr_assert(!is_c0 && !is_c1, "%s printed byte 0x%02x at offset %td", what, *byte,
			  (const char *)byte - text);
	}
}

/* `name` is the printable start of the hostile name, which shows that the name was reached. */
static void expect_clean_reports(const char *program, const char *name)
{
	const char *readers[] = { "verdict", "sites", "bins", "timeline" };

	expect_no_controls("run", sh_ok("\"$HEAPWHY\" run --exact -o app.hw -- %s 2>&1", program));
	for (int i = 0; i < 4; i++) {
		expect_no_controls(readers[i], sh_ok("\"$HEAPWHY\" %s app.hw 2>&1", readers[i]));
		expect_no_controls(readers[i],
				   sh_ok("\"$HEAPWHY\" %s --json app.hw 2>&1", readers[i]));
	}
	cr_expect(strstr(json_dumps(sh_json("\"$HEAPWHY\" sites --json app.hw"), 0), name),
		  "no site shows %s", name);
}

Test(terminal, a_program_name_is_made_harmless)
{
	sh_ok("mkdir in" CONTROLS " && strip " HOSTS "recording/hostile_source -o in" CONTROLS
	      "/PROGRAM" CONTROLS);
	expect_clean_reports("in*/PROGRAM*", "PROGRAM");
	/* A warning about the missing file would name its whole path. */
	expect_no_controls("sites", sh_ok("rm -r in* && \"$HEAPWHY\" sites app.hw 2>&1"));
}

Test(terminal, a_name_that_is_not_utf8_still_gives_json)
{
	sh_ok("cp " HOSTS "recording/hostile_source PROGRAM$'\\xff\\x9b\\xc2'");
	expect_clean_reports("./PROGRAM*", "PROGRAM");
}

Test(terminal, a_symbol_name_is_made_harmless)
{
	sh_ok("objcopy --strip-debug --remove-section .note.gnu.build-id --redefine-sym "
	      "leak=SYMBOL" CONTROLS " " HOSTS "recording/hostile_source app");
	expect_clean_reports("./app", "SYMBOL");
}

Test(terminal, a_source_path_is_made_harmless)
{
	if (sh("readelf -S " HOSTS "recording/hostile_source | grep -q debug_line").status != 0)
		cr_skip_test("the hosts were built without -g");
	expect_clean_reports(HOSTS "recording/hostile_source", "SOURCE");
}

Test(terminal, a_path_in_a_message_is_made_harmless)
{
	const char *library = sh_ok("%s " HOSTS "recording/brief 2>&1",
				    preload("sampled", "output:missing/$'\\e[2J\\r\\n'"));
	struct outcome reader = sh("\"$HEAPWHY\" verdict missing" CONTROLS);

	expect_one_message(library);
	expect_no_controls("the library", library);
	cr_expect_eq(reader.status, 2);
	expect_no_controls("verdict", reader.err);
}
