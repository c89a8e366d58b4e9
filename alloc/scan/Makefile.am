# Lost or held: see docs/reference/analyses.md.
if !AARCH64
alloc_libinternal_la_SOURCES += \
	alloc/scan/blocks.c \
	alloc/scan/blocks.h \
	alloc/scan/doubt.c \
	alloc/scan/doubt.h \
	alloc/scan/halt.c \
	alloc/scan/halt.h \
	alloc/scan/mark.c \
	alloc/scan/mark.h \
	alloc/scan/restart.h \
	alloc/scan/roots.c \
	alloc/scan/roots.h \
	alloc/scan/scan.c \
	alloc/scan/scan.h \
	alloc/scan/schedule.c \
	alloc/scan/schedule.h \
	alloc/scan/summary.c \
	alloc/scan/summary.h \
	alloc/scan/task.c \
	alloc/scan/task.h \
	alloc/scan/glibc.c \
	alloc/scan/glibc.h \
	alloc/scan/work.c \
	alloc/scan/work.h \
	alloc/scan/world.c \
	alloc/scan/world.h \
	alloc/scan/writer.c \
	alloc/scan/writer.h
alloc_libentry_la_SOURCES += alloc/scan/entry.c
tests_product_product_SOURCES += tests/product/scan.c tests/product/scan_safety.c
endif
stats_libencoding_la_SOURCES += stats/format/scan.h
stats_libanalysis_la_SOURCES += \
	stats/scan/findings.c \
	stats/scan/findings.h \
	stats/scan/holders.c \
	stats/scan/holders.h \
	stats/scan/retainers.c \
	stats/scan/retainers.h \
	stats/scan/scans.c \
	stats/scan/scans.h
heapwhy_SOURCES += \
	tools/symbols/variables.c \
	tools/views/retention_json.c \
	tools/views/retention_text.c

tests_unit_unit_SOURCES += tests/unit/scan.c
EXTRA_DIST += \
	tests/product/hosts/scan/cycle.rs \
	tests/product/hosts/scan/doubts.c \
	tests/product/hosts/scan/graph.c \
	tests/product/hosts/scan/growth.c \
	tests/product/hosts/scan/names.cc \
	tests/product/hosts/scan/scanned.h \
	tests/product/hosts/scan/turmoil.c \
	tests/product/hosts/scan/waits.c

OVERHEAD_EXECUTABLES += bench/overhead/programs/linked_blocks
EXTRA_DIST += bench/overhead/harness/probes/scan.py
