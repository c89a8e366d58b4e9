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
BUILT_SOURCES =
CLEANFILES = $(EXTRA_PROGRAMS)
EXTRA_DIST = bootstrap
dist_doc_DATA = CHANGELOG.md LICENSE README.md
nobase_dist_doc_DATA =

include alloc/Makefile.am
include stats/Makefile.am
include tools/Makefile.am
include tools/recorder/Makefile.am
include examples/Makefile.am
include tests/Makefile.am
include tests/safety/Makefile.am
include tests/vm/Makefile.am
include bench/accuracy/Makefile.am
include bench/overhead/Makefile.am

# Each of these has one feature: its sources, tests and benchmarks.
include arch/Makefile.am
include alloc/node/Makefile.am
include alloc/python/Makefile.am
include alloc/mappings/Makefile.am
include alloc/scan/Makefile.am
include tools/target/Makefile.am
include tools/commands/diff/Makefile.am
include tools/commands/tune/Makefile.am
include tools/commands/report/Makefile.am
include tools/commands/top/Makefile.am
include tools/commands/fleet/Makefile.am
include tools/commands/serve/Makefile.am
include tools/commands/export/Makefile.am
include packaging/Makefile.am
include docs/Makefile.am

.PHONY: format lint
format:
	$(srcdir)/.ci/lint --fix
lint:
	BUILD='$(abs_top_builddir)' $(srcdir)/.ci/lint
