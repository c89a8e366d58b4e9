/* The JVM, on the program of bench/accuracy/java. */
#include "tests/product/running.h"

static void enter(void)
{
	scratch_enter();
	if (sh("javac -d . \"$SOURCE\"/bench/accuracy/java/Service.java").status != 0)
		cr_skip_test("javac is not installed");
}

TestSuite(java, .init = enter, .fini = running_leave);

static void expect_heap_to_leak(json_t *verdict)
{
	expect_text(verdict, "verdict", "leak");
	expect_mention(verdict, "summary", "the Java heap");
	expect_mention(verdict, "evidence", "-Xmx");
	expect_mention(verdict, "advice", "GC.class_histogram");
	expect_near(verdict, "java.limit_bytes", 256 * MIB, MIB);
	cr_expect(json_is_null(json_at(verdict, "javascript")));
}

Test(java, what_survives_collection_is_a_leak_under_run_with_no_file_of_counters)
{
	json_t *verdict = verdict_of(
		"", "java -XX:+PerfDisableSharedMem -XX:+UseG1GC -Xmn16m -Xmx256m Service leak 7");

	expect_heap_to_leak(verdict);
	/* It makes 21 times what it keeps. */
	double kept = number_at(verdict, "findings.0.bytes_per_second");
	expect_near(verdict, "java.allocated_bytes_per_second", 21 * kept, 10 * kept);
}

Test(java, a_jvm_without_counters_is_told_how_to_have_them)
{
	expect_mention(
		verdict_of("",
			   "java -XX:-UsePerfData -Xms256m -XX:+AlwaysPreTouch Service steady 2"),
		"notes", "-XX:-UsePerfData");
}

Test(java, what_survives_collection_is_a_leak_under_watch)
{
	require_tracing();
	start_running(
		"(sleep 2; touch ready) & java -XX:+UseG1GC -Xmn16m -Xmx256m Service leak 60");
	expect_heap_to_leak(verdict_of_running("watch --duration 7s"));
}

Test(java, a_heap_that_was_touched_in_advance_is_healthy)
{
	expect_text(verdict_of("", "java -Xms256m -Xmx256m -XX:+AlwaysPreTouch Service steady 7"),
		    "verdict", "healthy");
}

Test(java, a_heap_that_was_never_collected_is_not_called_healthy)
{
	json_t *verdict = verdict_of("", "java -XX:+UseG1GC -Xms3g -Xmn2g -Xmx3g Service leak 3");

	expect_near(verdict, "java.collections.minor", 0, 0);
	expect_text(verdict, "verdict", "inconclusive");
	expect_mention(verdict, "advice", "GC.run");
}

Test(java, zgcs_heap_is_no_shared_memory_to_blame_and_its_rise_is_no_cache)
{
	json_t *verdict = verdict_of("", "java -XX:+UseZGC -Xmx256m Service steady 5");

	/* It is healthy, or inconclusive if the collector is short of CPU time and falls behind. */
	cr_expect_eq(json_array_size(json_at(verdict, "findings")), 0, "%s",
		     text_at(verdict, "summary"));
	verdict = verdict_of("", "java -XX:+UseZGC -Xmx256m Service leak 5");
	expect_text(verdict, "verdict", "inconclusive");
	expect_mention(verdict, "advice", "-Xlog:gc");
}

Test(java, shenandoahs_counters_rule_out_no_leak_for_sure)
{
	cr_expect_str_neq(
		text_at(verdict_of("", "java -XX:+UseShenandoahGC -Xmx256m Service steady 5"),
			"confidence"),
		"high");
}

Test(java, a_leak_that_overflows_the_old_generation_is_no_cache)
{
	sh_ok("echo 'class Full { static byte[] made; public static void main(String[] a) throws "
	      "Exception { "
	      "var kept = new java.util.LinkedList<byte[]>(); for (int i = 1; ; i++) { "
	      "made = new byte[1000]; if (i %% 5 == 0) kept.add(made); if (i %% 400 == 0) "
	      "Thread.sleep(10); "
	      "} } }' >Full.java && javac Full.java");
	cr_assert(strstr(
		sh("\"$HEAPWHY\" run -q -o app.hw -- java -XX:+UseSerialGC -Xmx48m Full").err,
		"OutOfMemoryError"));

	json_t *verdict = sh_json("\"$HEAPWHY\" verdict --json app.hw");
	expect_text(verdict, "verdict", "leak");
	expect_mention(verdict, "evidence", "which is full");
}

Test(java, classes_that_fill_the_metaspace_are_no_cache)
{
	sh_ok("echo 'class Loaded extends ClassLoader { public static void main(String[] a) throws "
	      "Exception { var kept = new java.util.ArrayList<Object>(99999); "
	      "var code = "
	      "java.nio.file.Files.readAllBytes(java.nio.file.Path.of(\"Loaded.class\")); "
	      "for (long end = System.nanoTime() + 9000000000L; System.nanoTime() < end; ) try { "
	      "for (int i = 0; i < 20; i++) kept.add(new Loaded().defineClass(null, code, 0, "
	      "code.length)); Thread.sleep(10); } catch (OutOfMemoryError e) { Thread.sleep(200); "
	      "} "
	      "} }' >Loaded.java && javac Loaded.java");

	json_t *verdict = verdict_of("", "java -XX:MaxMetaspaceSize=20m Loaded");
	expect_mention(verdict, "notes", "-XX:MaxMetaspaceSize is 20.0 MiB");
	cr_expect_str_neq(text_at(verdict, "verdict"), "cache");
	cr_expect_str_neq(text_at(verdict, "verdict"), "healthy");
}

Test(java, direct_buffers_that_no_collection_has_tested_are_no_sure_leak)
{
	sh_ok("echo 'class Dropped { public static void main(String[] a) throws Exception { "
	      "for (int i = 0; i < 400; i++) { java.nio.ByteBuffer.allocateDirect(60000); "
	      "Thread.sleep(10); } } }' >Dropped.java && javac Dropped.java");

	json_t *verdict = verdict_of("", "java -Xms256m -Xmx256m Dropped");
	expect_text(verdict, "confidence", "medium");
	expect_mention(verdict, "summary", "may be owned by garbage");
	expect_mention(verdict, "advice", "MaxDirectMemorySize");
}

Test(java, native_memory_that_waits_for_a_collection_is_named_as_that)
{
	json_t *verdict = verdict_of("", "java -Xms256m -Xmx256m Service unended 5");

	expect_mention(verdict, "findings.0.sites.0.stack", "deflateInit2_");
	expect_mention(verdict, "evidence", "A collection frees it only");
	cr_expect(strstr(text_at(verdict, "summary"), "of it resident"));
}
