/* Where Yama keeps a user from tracing their own processes. */
#include <string.h>

#include "tests/vm/groups.h"

KERNEL_SUITE(yama);

#define SCOPE " >/proc/sys/kernel/yama/ptrace_scope; "
#define AS_USER "setpriv --reuid 65534 --regid 65534 --clear-groups "

Test(yama, one_line_names_it_and_watch_goes_on)
{
	sh_ok("chmod 777 .; echo 1" SCOPE AS_USER GROWER "leak=4 & sleep 1; " AS_USER
	      "\"$HEAPWHY\" attach -q $! 2>attach.txt; [ $? = 2 ] && " AS_USER
	      "\"$HEAPWHY\" watch -q -o app.hw --duration 6s $! 2>watch.txt; "
	      "status=$?; kill $!; echo 0" SCOPE "exit $status");
	cr_expect_str_eq(sh_ok("cat attach.txt watch.txt | sed 's/.*ptrace_scope is 1.*/Yama/'"),
			 "Yama\nYama\n");
	cr_expect_str_eq(text_at(sh_json("\"$HEAPWHY\" verdict --json app.hw"), "verdict"), "leak");
}
