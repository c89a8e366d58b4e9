heapwhy_SOURCES += \
	tools/report/commands.c \
	tools/report/document.c \
	tools/report/document.h \
	tools/report/html.c \
	tools/report/markdown.c \
	tools/report/markdown.h \
	tools/report/markdown_churn.c \
	tools/report/markdown_comparison.c \
	tools/report/markdown_text.c \
	tools/report/markdown_text.h \
	tools/report/markdown_verdict.c \
	tools/report/output.c \
	tools/report/output.h \
	tools/report/recording.c \
	tools/report/report.c \
	tools/report/report.h \
	tools/report/tuning.c

stats_libanalysis_la_SOURCES += \
	stats/report/flame.c \
	stats/report/flame.h \
	stats/report/history.c \
	stats/report/history.h \
	stats/report/leaders.c \
	stats/report/leaders.h \
	stats/report/risk.c \
	stats/report/risk.h

# The chart libraries are fetched when they are in neither tree. A release tarball has them.
report_charts = \
	tools/report/vendor/charts.css \
	tools/report/vendor/charts.js \
	tools/report/vendor/chart-licenses.txt
%/vendor/charts.css %/vendor/charts.js %/vendor/chart-licenses.txt:
	$(AM_V_GEN)$(srcdir)/tools/report/fetch-charts $(srcdir) $(@D)
MAINTAINERCLEANFILES = $(report_charts)
dist_doc_DATA += tools/report/vendor/chart-licenses.txt

# Scripts and style sheets are joined in this order.
report_page = \
	tools/report/page/index.html \
	tools/report/page/theme.css \
	tools/report/page/layout.css \
	tools/report/page/parts.css \
	tools/report/page/format.js \
	tools/report/page/dom.js \
	tools/report/page/drawings.js \
	tools/report/page/palette.js \
	tools/report/page/timespan.js \
	tools/report/page/charts.js \
	tools/report/page/table.js \
	tools/report/page/verdict.js \
	tools/report/page/memory.js \
	tools/report/page/window.js \
	tools/report/page/sources.js \
	tools/report/page/retainers.js \
	tools/report/page/flame.js \
	tools/report/page/mappings.js \
	tools/report/page/fragmentation.js \
	tools/report/page/churn.js \
	tools/report/page/collections.js \
	tools/report/page/comparison.js \
	tools/report/page/tuning.js \
	tools/report/page/next.js \
	tools/report/page/main.js

nodist_heapwhy_SOURCES += tools/report/embedded_page.c
CLEANFILES += tools/report/embedded_page.c
tools/report/embedded_page.c: tools/report/embed-page $(report_charts) $(report_page)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(SHELL) $^ >$@.new && mv $@.new $@

EXTRA_DIST += \
	$(report_charts) \
	$(report_page) \
	eslint.config.mjs \
	package-lock.json \
	package.json \
	tools/report/embed-page \
	tools/report/fetch-charts \
	tools/report/page/document.d.ts \
	tools/report/page/page.d.ts \
	tools/report/page/tsconfig.json \
	tsconfig.json

tests_product_product_SOURCES += tests/product/report.c
TESTS += tests/report/run
EXTRA_DIST += \
	tests/product/hosts/reported.c \
	tests/report/churning.js \
	tests/report/page.mjs \
	tests/report/run \
	tests/report/support.mjs
dist_doc_DATA += docs/report.md docs/report.png

EXTRA_DIST += bench/report/open.mjs
.PHONY: bench-report
bench-report: heapwhy bench/overhead/generate
	CHROMIUM=$${CHROMIUM:-$$(command -v chromium)} node $(srcdir)/bench/report/open.mjs ./heapwhy bench/overhead/generate
