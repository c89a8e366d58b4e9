# Memory outside the heap, by owner.
alloc_libinternal_la_SOURCES += \
	alloc/mappings/calls.c \
	alloc/mappings/calls.h \
	alloc/mappings/owners.c \
	alloc/mappings/owners.h \
	alloc/mappings/table.c \
	alloc/mappings/table.h \
	alloc/mappings/threads.c \
	alloc/mappings/threads.h
alloc_libentry_la_SOURCES += alloc/entry/threads.c

stats_libanalysis_la_SOURCES += \
	stats/format/mapping_names.h

heapwhy_SOURCES += \
	tools/commands/mappings.c \
	tools/views/mappings.c

tests_unit_unit_SOURCES += tests/unit/mappings.c
tests_product_product_SOURCES += tests/product/mappings.c
EXTRA_DIST += tests/product/hosts/map_storm.c tests/product/hosts/mapper.c
