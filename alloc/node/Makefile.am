alloc_libinternal_la_SOURCES += \
	alloc/node/inlining.c \
	alloc/node/inlining.h \
	alloc/node/names.c \
	alloc/node/names.h \
	alloc/node/pace.c \
	alloc/node/pace.h
alloc_libentry_la_SOURCES += \
	alloc/node/addon.c \
	alloc/node/arguments.c \
	alloc/node/arguments.h \
	alloc/node/buffers.c \
	alloc/node/buffers.h \
	alloc/node/calls.c \
	alloc/node/calls.h \
	alloc/node/engine.c \
	alloc/node/engine.h \
	alloc/node/gauges.c \
	alloc/node/gauges.h \
	alloc/node/heaps.c \
	alloc/node/heaps.h \
	alloc/node/holders.c \
	alloc/node/holders.h \
	alloc/node/marking.c \
	alloc/node/marking.h \
	alloc/node/objects.c \
	alloc/node/objects.h \
	alloc/node/options.c \
	alloc/node/samplers.c \
	alloc/node/samplers.h \
	alloc/node/watch.c \
	alloc/node/watch.h

# The library looks for the agent beside itself, in the build tree too.
nodeagentdir = $(libdir)/heapwhy-node
dist_nodeagent_DATA = alloc/node/agent.cjs
EXTRA_alloc_libentry_la_DEPENDENCIES = .libs/heapwhy-node/agent.cjs
.libs/heapwhy-node/agent.cjs: $(srcdir)/alloc/node/agent.cjs
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cp -f $(srcdir)/alloc/node/agent.cjs $@

stats_libanalysis_la_SOURCES += \
	stats/format/scripts.h
heapwhy_SOURCES += \
	tools/views/managed_heap.c

tests_unit_unit_SOURCES += \
	tests/node/unit.c \
	tests/unit/managed_heap.c \
	tests/unit/objects.c \
	tests/unit/source_map.c \
	tools/symbols/source_map.c
tests_product_product_SOURCES += tests/node/options.c tests/node/product.c tests/node/source_maps.c
EXTRA_DIST += \
	bench/accuracy/driver/flow.py \
	bench/accuracy/driver/node.py \
	bench/accuracy/node/churning.js \
	bench/accuracy/node/clock.js \
	bench/accuracy/node/holding.js \
	bench/accuracy/node/parser.js \
	bench/accuracy/node/production.js \
	bench/accuracy/node/renderer.js \
	bench/accuracy/node/run.js \
	bench/overhead/inputs/records.js \
	tests/node/exhausts.js \
	tests/node/hoards.mjs \
	tests/node/inspects.js \
	tests/node/listens.js \
	tests/node/sessions.ts \
	tests/node/workers.js
