/* An app, its children and its workers have the options and the environment that they would have
 * had. */
#include "tests/product/harness.h"

static void enter(void)
{
	scratch_enter();
	if (sh("node -e 'process.exit(+(parseInt(process.versions.node) < 20))'").status != 0)
		cr_skip_test("Node.js 20 is not installed");
	sh_ok("cat >app.js <<'END'\n"
	      "console.log(process.env.NODE_OPTIONS, process.execArgv, 'permission' in process,\n"
	      "  require('v8').getHeapStatistics().heap_size_limit);\n"
	      "if (!process.permission) console.log(require('child_process')\n"
	      "  .execSync('echo ${NODE_OPTIONS-none}').toString());\nEND\n");
}

TestSuite(node_options, .init = enter, .fini = scratch_leave);

#define PERMISSION "$(node --help | grep -oE -m1 -- '--(experimental-)?permission')"

static void expect_as_alone(const char *variables, const char *arguments, bool is_sampled)
{
	cr_expect_str_eq(sh_ok("%s \"$HEAPWHY\" run -q -o app.hw -- node %s", variables, arguments),
			 sh_ok("%s node %s", variables, arguments));
	cr_expect_eq(!json_is_null(json_at(sh_json("\"$HEAPWHY\" verdict --json --alone app.hw"),
					   "javascript")),
		     is_sampled, "%s node %s", variables, arguments);
}

Test(node_options, the_variable_is_put_back)
{
	expect_as_alone("env -u NODE_OPTIONS", "app.js", true);
	expect_as_alone("NODE_OPTIONS=", "app.js", true);
	expect_as_alone("NODE_OPTIONS='--max-old-space-size=99 -r \"fs\"'", "app.js", true);
}

Test(node_options, those_of_an_env_file_hold)
{
	sh_ok("printf 'A=1\\nNODE_OPTIONS=\"--max-old-space-size=99\"\\r\\n' >limit.env; "
	      "echo 'NODE_OPTIONS=--max-old-space-size=99 # why' >comment.env; "
	      "echo \"NODE_OPTIONS=" PERMISSION " --allow-fs-read=*\" >closed.env");
	expect_as_alone("", "--env-file=limit.env app.js", true);
	expect_as_alone("", "--env-file limit.env app.js", true);
	expect_as_alone("NODE_OPTIONS=--max-old-space-size=77", "--env-file limit.env app.js",
			true);
	expect_as_alone("", "--env-file=comment.env app.js", false);
	expect_as_alone("", "--env-file=closed.env app.js", false);
}

Test(node_options, the_apps_arguments_are_not_nodes)
{
	expect_as_alone("", "--expose-gc app.js --permission", true);
	expect_as_alone("", "-r ./app.js " PERMISSION " '--allow-fs-read=*' app.js", false);
}

Test(node_options, a_child_under_the_permission_model_runs)
{
	sh_ok("echo 'require(\"child_process\").execFileSync(\"node\", [process.argv[2], \"-p\", "
	      "42], "
	      "{ stdio: \"inherit\" })' >parent.js");
	expect_as_alone("", "parent.js " PERMISSION, true);
}

Test(node_options, no_source_or_query_is_recorded)
{
	sh_ok("cat >app.mjs <<'END'\n"
	      "const source = 'export function hoard() { return Array(1000).fill(0); } // "
	      "SECRET';\n"
	      "const { hoard } = await import('data:text/javascript,' + source);\n"
	      "const other = (await import('vm')).runInThisContext('() => Array(999).fill(1)',\n"
	      "  'https://me:SECRET@example.invalid/a.js?key=SECRET');\n"
	      "globalThis.kept = Array.from({ length: 4000 }, () => [hoard(), other()]);\nEND\n");
	verdict_of("--exact", "node app.mjs");
	expect_text(site_of("hoard"), "file", "data:");
	sh_ok("grep -q example.invalid/a.js app.hw && ! grep -q SECRET app.hw");
}
