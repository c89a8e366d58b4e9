# The serial harness, which shows Criterion's own report, reads this and not the AM_ form.
TESTS_ENVIRONMENT = BUILD='$(abs_top_builddir)' SOURCE='$(abs_top_srcdir)' \
	HEAPWHY='$(abs_top_builddir)/heapwhy' LIBHEAPWHY='$(abs_top_builddir)/.libs/libheapwhy.so'

TEST_CFLAGS = -std=gnu11 $(WARNINGS) $(CRITERION_CFLAGS) $(TOOLS_CFLAGS)
TEST_LIBS = tests/libsupport.la $(CRITERION_LIBS) $(TOOLS_LIBS) -lm

check_LTLIBRARIES += tests/libsupport.la
tests_libsupport_la_SOURCES = tests/support/shell.c tests/support/shell.h
tests_libsupport_la_CFLAGS = $(TEST_CFLAGS)
