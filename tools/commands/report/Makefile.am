heapwhy_SOURCES += \
	tools/commands/report/commands.c \
	tools/commands/report/document.c \
	tools/commands/report/document.h \
	tools/views/page/html.c \
	tools/views/markdown/markdown.c \
	tools/views/markdown/markdown.h \
	tools/views/markdown/comparison.c \
	tools/views/markdown/template.c \
	tools/views/markdown/verdict.c \
	tools/commands/report/output.c \
	tools/commands/report/output.h \
	tools/commands/report/recording.c \
	tools/commands/report/report.c \
	tools/commands/report/tuning.c

stats_libanalysis_la_SOURCES += \
	stats/report/ages.c \
	stats/report/ages.h \
	stats/report/flame.c \
	stats/report/flame.h \
	stats/report/history.c \
	stats/report/history.h \
	stats/report/leaders.c \
	stats/report/leaders.h \
	stats/report/owners.c \
	stats/report/owners.h

# The chart libraries are fetched when they are in neither tree. A release tarball has them.
# If they cannot be had, the files are left empty, so that no later `make` waits for a network.
report_charts = \
	tools/views/page/vendor/charts.css \
	tools/views/page/vendor/charts.js \
	tools/views/page/vendor/chart-licenses.txt
fetch_charts = $(srcdir)/tools/views/page/fetch-charts $(srcdir)
%/vendor/charts.css %/vendor/charts.js %/vendor/chart-licenses.txt:
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(fetch_charts) $(@D) || { \
		echo "Building without the report's charts. To add them, install npm and run:" \
			"make -C '$(abs_top_builddir)' charts" >&2; \
		touch $(report_charts); }
MAINTAINERCLEANFILES = $(report_charts)
dist_doc_DATA += tools/views/page/vendor/chart-licenses.txt

.PHONY: charts
charts:
	$(AM_V_GEN)$(fetch_charts) tools/views/page/vendor
	@$(MAKE) $(AM_MAKEFLAGS) all

dist-hook:
	@test -s '$(distdir)/tools/views/page/vendor/charts.js' || \
		{ echo "A tarball must have the report's charts. Run \`make charts\` first." >&2; exit 1; }

# Scripts and style sheets are joined in this order.
report_page = \
	tools/views/page/index.html \
	tools/views/page/theme.css \
	tools/views/page/layout.css \
	tools/views/page/parts.css \
	tools/views/page/format.js \
	tools/views/page/address.js \
	tools/views/page/dom.js \
	tools/views/page/drawings.js \
	tools/views/page/palette.js \
	tools/views/page/timespan.js \
	tools/views/page/charts.js \
	tools/views/page/table.js \
	tools/views/page/verdict.js \
	tools/views/page/figures.js \
	tools/views/page/family.js \
	tools/views/page/memory.js \
	tools/views/page/window.js \
	tools/views/page/changes.js \
	tools/views/page/sources.js \
	tools/views/page/ages.js \
	tools/views/page/retainers.js \
	tools/views/page/flame.js \
	tools/views/page/mappings.js \
	tools/views/page/fragmentation.js \
	tools/views/page/arenas.js \
	tools/views/page/churn.js \
	tools/views/page/collections.js \
	tools/views/page/comparison.js \
	tools/views/page/tuning.js \
	tools/views/page/next.js \
	tools/views/page/main.js

nodist_heapwhy_SOURCES += tools/views/page/embedded_page.c
CLEANFILES += tools/views/page/embedded_page.c
tools/views/page/embedded_page.c: tools/views/page/embed-page $(report_charts) $(report_page)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(SHELL) $^ >$@.new && mv $@.new $@

EXTRA_DIST += \
	$(report_charts) \
	$(report_page) \
	eslint.config.mjs \
	package-lock.json \
	package.json \
	tools/views/page/embed-page \
	tools/views/page/fetch-charts \
	tools/views/page/document.d.ts \
	tools/views/page/page.d.ts \
	tools/views/page/tsconfig.json \
	tsconfig.json

tests_product_product_SOURCES += tests/product/report.c
TESTS += tests/report/run
EXTRA_DIST += \
	tests/product/hosts/reported.c \
	tests/report/agreement.mjs \
	tests/report/churning.js \
	tests/report/forking.py \
	tests/report/page.mjs \
	tests/report/run \
	tests/report/support.mjs

EXTRA_DIST += bench/report/open.mjs
.PHONY: bench-report
bench-report: heapwhy bench/overhead/generate
	CHROMIUM=$${CHROMIUM:-$$(command -v chromium)} node $(srcdir)/bench/report/open.mjs ./heapwhy bench/overhead/generate
