ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir)
WARNINGS = -Wall -Wextra $(WERROR)
AM_CFLAGS = -std=gnu11 $(WARNINGS) -Wconversion -Wshadow
AM_CXXFLAGS = -std=gnu++17 $(WARNINGS)

bin_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
check_LTLIBRARIES =
TESTS =
CLEANFILES = $(EXTRA_PROGRAMS)
EXTRA_DIST = bootstrap
dist_man_MANS = docs/heapwhy.1
dist_doc_DATA = LICENSE README.md docs/design.md docs/format.md docs/performance.md \
	docs/production.md docs/usage.md docs/verdict.md

include alloc/Makefile.am
include stats/Makefile.am
include tools/Makefile.am
include examples/Makefile.am
include tests/Makefile.am
include tests/safety/Makefile.am
include bench/accuracy/Makefile.am
include bench/overhead/Makefile.am

.PHONY: format lint
format:
	$(srcdir)/.ci/lint --fix
lint:
	BUILD='$(abs_top_builddir)' $(srcdir)/.ci/lint
