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
	tools/commands/fleet/fleet.c \
	tools/views/fleet_json.c \
	tools/commands/fleet/measure.c \
	tools/commands/fleet/index.c \
	tools/commands/fleet/index.h \
	tools/views/fleet_text.c \
	tools/views/fleet.h

tests_unit_unit_SOURCES += tests/unit/fleet.c
tests_product_product_SOURCES += \
	tests/product/fleet.c \
	tests/product/instances.c \
	tests/product/instances.h
EXTRA_DIST += tests/product/hosts/sessions.c

include bench/fleet/Makefile.am
