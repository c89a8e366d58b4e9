stats_libanalysis_la_SOURCES += \
	stats/fleet/culprit.c \
	stats/fleet/differences.c \
	stats/fleet/fleet.c \
	stats/fleet/fleet.h \
	stats/fleet/groups.c \
	stats/fleet/instances.c \
	stats/fleet/process.c \
	stats/fleet/process.h \
	stats/fleet/sharing.c \
	stats/fleet/steps.h

heapwhy_SOURCES += \
	tools/apart.c \
	tools/apart.h \
	tools/listing.c \
	tools/listing.h \
	tools/fleet/batches.c \
	tools/fleet/batches.h \
	tools/fleet/fleet.c \
	tools/fleet/json.c \
	tools/fleet/measure.c \
	tools/fleet/roll.c \
	tools/fleet/roll.h \
	tools/fleet/sentences.c \
	tools/fleet/text.c \
	tools/fleet/views.h

tests_unit_unit_SOURCES += tests/unit/fleet.c
tests_product_product_SOURCES += \
	tests/product/fleet.c \
	tests/product/instances.c \
	tests/product/instances.h
EXTRA_DIST += tests/product/hosts/sessions.c

dist_doc_DATA += docs/fleet.md

include bench/fleet/Makefile.am
