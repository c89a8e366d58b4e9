# The serial harness, which shows Criterion's own report, reads this and not the AM_ form.
TESTS_ENVIRONMENT = BUILD='$(abs_top_builddir)' SOURCE='$(abs_top_srcdir)' \
	HEAPWHY='$(abs_top_builddir)/heapwhy' LIBHEAPWHY='$(abs_top_builddir)/.libs/libheapwhy.so'
# Most tests sleep through a program's run.
TESTS_ENVIRONMENT += CRITERION_JOBS=$${CRITERION_JOBS:-$$((2 * $$(nproc)))}

TEST_CFLAGS = -std=gnu11 $(WARNINGS) $(CRITERION_CFLAGS) $(TOOLS_CFLAGS)
TEST_LIBS = tests/libsupport.la tools/libwords.la tools/librecorder.la stats/libanalysis.la $(CRITERION_LIBS) $(TOOLS_LIBS) -lm

check_LTLIBRARIES += tests/libsupport.la
tests_libsupport_la_CFLAGS = $(TEST_CFLAGS)
tests_libsupport_la_SOURCES = \
	tests/support/forge.c \
	tests/support/forge.h \
	tests/support/shell.c \
	tests/support/shell.h \
	tests/support/study.c \
	tests/support/study.h

check_PROGRAMS += tests/unit/unit
TESTS += tests/unit/unit
tests_unit_unit_CFLAGS = $(TEST_CFLAGS)
tests_unit_unit_LDADD = alloc/libinternal.la tools/librecorder.la $(TEST_LIBS)
tests_unit_unit_SOURCES = \
	tests/support/skips.c \
	tests/unit/accounts.c \
	tests/unit/cgroup.c \
	tests/unit/family.c \
	tests/unit/frontier.c \
	tests/unit/glibc_fit.c \
	tests/unit/heap_tally.c \
	tests/unit/jvm.c \
	tests/unit/long_runs.c \
	tests/unit/ranges.c \
	tests/unit/recording.c \
	tests/unit/sampling.c \
	tests/unit/sawtooth.c \
	tests/unit/settings.c \
	tests/unit/trend.c \
	tests/unit/verdict.c \
	tests/unit/wrappers.c

check_PROGRAMS += tests/tables-stress
tests_tables_stress_SOURCES = tests/tables_stress.c
tests_tables_stress_LDADD = alloc/libinternal.la tools/librecorder.la stats/libencoding.la -lm

# These build their hosts as they run, since how a program was built is often the point.
check_PROGRAMS += tests/product/product
TESTS += tests/product/product
tests_product_product_CFLAGS = $(TEST_CFLAGS)
tests_product_product_LDADD = $(TEST_LIBS)
EXTRA_tests_product_product_DEPENDENCIES = bench/accuracy/scenarios
tests_product_product_SOURCES = \
	tests/product/ages.c \
	tests/product/allocators.c \
	tests/product/api.c \
	tests/product/churn.c \
	tests/product/command.c \
	tests/product/corpus.c \
	tests/product/family.c \
	tests/product/glibc.c \
	tests/product/gvisor.c \
	tests/product/harness.c \
	tests/product/harness.h \
	tests/product/isolate.c \
	tests/product/ledger.c \
	tests/product/redis.c \
	tests/product/quotas.c \
	tests/product/containers.c \
	tests/product/sites.c \
	tests/product/symbols.c \
	tests/product/verdicts.c \
	tests/product/wording.c \
	tests/support/skips.c

EXTRA_DIST += \
	tests/README.md \
	tests/product/hosts/churning.c \
	tests/product/hosts/clock.h \
	tests/product/hosts/counted.c \
	tests/product/hosts/creeping.c \
	tests/product/hosts/crew.c \
	tests/product/hosts/deep.c \
	tests/product/hosts/dependent.c \
	tests/product/hosts/doors.cc \
	tests/product/hosts/doubling.c \
	tests/product/hosts/family.c \
	tests/product/hosts/forked_idler.c \
	tests/product/hosts/frames.c \
	tests/product/hosts/heaps.cc \
	tests/product/hosts/holders.c \
	tests/product/hosts/host.h \
	tests/product/hosts/instrumented.c \
	tests/product/hosts/lifespans.c \
	tests/product/hosts/loopback.c \
	tests/product/hosts/names.cc \
	tests/product/hosts/plain.c \
	tests/product/hosts/prefixed.c \
	tests/product/hosts/refused.c \
	tests/product/hosts/survivors.cc \
	tests/product/hosts/terms.c \
	tests/product/hosts/wrappers.c \
	tests/fixtures/arm64.hw \
	tests/fixtures/version-1.hw \
	tests/fixtures/version-2.hw \
	tests/fixtures/version-3.hw \
	tests/corpus \
	tests/fuzz/channel.c \
	tests/fuzz/reader.c \
	tests/fuzz/run \
	tests/fuzz/settings.c \
	tests/installed \
	tests/runtimes \
	tests/sanitize

installcheck-local:
	$(srcdir)/tests/installed '$(prefix)' $(srcdir)/examples/leaking.c
