/* A recording tells others nothing, and cannot be used to write where it should not. */
#include "tests/safety/harness.h"

#include <string.h>
#include <unistd.h>

SAFETY_SUITE(privacy);

TestBothModes(privacy, recordings_are_private_whatever_the_umask)
{
	sh_ok("umask 0 && %s " HOSTS "processes/inherited_blocks", preload(mode, NULL));
	cr_expect_str_eq(sh_ok("stat -c %%a app.hw " CHILD_RECORDING), "600\n600\n");
}

Test(privacy, a_recording_does_not_inherit_the_mode_of_the_one_it_replaces)
{
	sh_ok("%s " HOSTS "recording/brief && chmod 666 app.hw", preload("sampled", NULL));
	sh_ok("%s " HOSTS "contract/usable_size", preload("sampled", NULL));
	cr_expect_str_eq(sh_ok("stat -c %%a app.hw"), "600\n");
}

TestBothModes(privacy, heap_environment_and_arguments_stay_out_of_the_recording)
{
	sh_ok("SECRET=SWORDFISH-IN-THE-ENVIRONMENT \"$HEAPWHY\" run -o app.hw --conf mode:%s "
	      "-- " HOSTS "recording/secrets SWORDFISH-IN-AN-ARGUMENT",
	      mode);
	expect_landmark(mode, "app.hw", "leave_landmark");
	/* The search means something only while names are stored as plain text. */
	sh_ok("grep -q recording/secrets app.hw");
	/* Eight bytes: as much as one word that was mistaken for an address. */
	cr_expect_str_empty(sh("grep -ao SWORDFIS app.hw").out);
}

TestBothModes(privacy, a_symlink_at_the_output_is_refused)
{
	const char *targets[] = { "precious", "absent" };

	sh_ok("echo intact >precious");
	for (int i = 0; i < 2; i++) {
		expect_one_message(sh_ok("ln -sf %s app.hw && %s " HOSTS "recording/brief 2>&1",
					 targets[i], preload(mode, NULL)));
		sh("\"$HEAPWHY\" run -o app.hw --conf mode:%s -- " HOSTS "recording/brief", mode);
	}
	cr_expect_str_eq(sh_ok("cat precious"), "intact\n");
	cr_expect_neq(access("absent", F_OK), 0);
}

Test(privacy, a_setuid_program_ignores_its_configuration)
{
	if (geteuid() != 0 || sh("chown 65534 .").status != 0)
		cr_skip_test("only root can make a program setuid to another user");
	/* The loader ignores LD_PRELOAD here, so link a copy of the library that anyone can read.
	 */
	sh_ok("cp \"$LIBHEAPWHY\"* . && chmod a+rx libheapwhy* && "
	      "cc -D_GNU_SOURCE -I\"$SOURCE\" \"$SOURCE\"/tests/safety/hosts/recording/setuid.c "
	      "-o linked -L. -Wl,-rpath,\"$PWD\",--no-as-needed -l:${LIBHEAPWHY##*/}");
	sh_ok("HEAPWHY_CONF=output:obeyed.hw ./linked && test -s obeyed.hw");

	struct outcome host = sh("chown 65534 linked && chmod u+s linked && "
				 "HEAPWHY_CONF=output:ignored.hw ./linked");

	cr_assert_eq(host.status, 0, "%s", host.err);
	if (strcmp(host.out, "1\n") != 0)
		cr_skip_test("the setuid bit has no effect here");
	cr_expect_str_empty(sh_ok("find . -name 'ignored*'"));
}
