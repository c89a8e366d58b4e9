dist_man_MANS = docs/heapwhy.1 docs/heapwhy.3

# In the same folders as here, so that the links between the pages work.
nobase_dist_doc_DATA += \
	docs/guide/ci.md \
	docs/guide/fragmentation.md \
	docs/guide/incident.md \
	docs/guide/production.md \
	docs/guide/runtimes.md \
	docs/guide/tuning.md \
	docs/internals.md \
	docs/reference/analyses.md \
	docs/reference/api.md \
	docs/reference/building.md \
	docs/reference/commands.md \
	docs/reference/figures.md \
	docs/reference/format.md \
	docs/reference/json.md \
	docs/reference/limits.md \
	docs/reference/metrics.md \
	docs/reference/settings.md \
	docs/reference/verdict.md \
	docs/report.png

tests_product_product_SOURCES += tests/product/manual.c
EXTRA_DIST += docs/generate tests/product/check-links tests/product/run-page

# These pages are committed, so that they can be read without a build.
.PHONY: reference
reference: heapwhy$(EXEEXT)
	for page in $(srcdir)/docs/reference/commands.md $(srcdir)/docs/heapwhy.1; do \
		$(srcdir)/docs/generate ./heapwhy $$page >$$page.new && mv $$page.new $$page || exit; \
	done
