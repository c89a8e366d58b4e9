stats_libanalysis_la_SOURCES += \
	stats/diff/caveats.c \
	stats/diff/diff.c \
	stats/diff/diff.h \
	stats/diff/family.c \
	stats/diff/gate.c \
	stats/diff/gate.h \
	stats/diff/level.c \
	stats/diff/level.h \
	stats/diff/match.c \
	stats/diff/match.h \
	stats/diff/outcome.c \
	stats/diff/outcome.h \
	stats/diff/wrappers.c \
	stats/diff/wrappers.h \
	stats/diff/pace.c \
	stats/diff/pace.h \
	stats/diff/shift.c \
	stats/diff/shift.h \
	stats/diff/sites.c \
	stats/diff/sites.h

heapwhy_SOURCES += \
	tools/commands/diff/bounds.c \
	tools/commands/diff/bounds.h \
	tools/commands/diff/command.c \
	tools/commands/diff/comparison.c \
	tools/commands/diff/comparison.h \
	tools/views/diff_json.c \
	tools/views/diff_text.c

tests_unit_unit_SOURCES += tests/unit/diff.c
tests_product_product_SOURCES += tests/product/diff.c tests/product/names.c
EXTRA_DIST += tests/product/hosts/revealed.c tests/product/hosts/survivors.c tests/product/hosts/versions.c
