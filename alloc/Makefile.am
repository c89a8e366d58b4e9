# -falign-functions: a fast path that straddles two cache lines costs Python 1%.
# -fexceptions: what a new_handler throws passes through our frames.
# -fno-builtin-*: the compiler must not turn our allocation functions into calls to themselves.
# -fno-tree-slp-vectorize: gcc would carry the stack walk's registers in a vector, at twice the cost.
ALLOC_CFLAGS = $(AM_CFLAGS) $(JEMALLOC_CFLAGS) -falign-functions=64 -fvisibility=hidden \
	-ftls-model=initial-exec -fexceptions -fno-plt -fno-math-errno -fno-tree-slp-vectorize \
	-fno-builtin-malloc -fno-builtin-calloc -fno-builtin-realloc -fno-builtin-free

# All but the entry points, so that tests can link it and keep their own malloc.
noinst_LTLIBRARIES += alloc/libinternal.la
alloc_libinternal_la_CFLAGS = $(ALLOC_CFLAGS)
alloc_libinternal_la_SOURCES = \
	alloc/backend/backend.c \
	alloc/backend/backend.h \
	alloc/backend/clearing.c \
	alloc/backend/clearing.h \
	alloc/backend/glibc/frontier.c \
	alloc/backend/glibc/frontier.h \
	alloc/backend/glibc/glibc.c \
	alloc/backend/glibc/trimmer.c \
	alloc/backend/glibc/trimmer.h \
	alloc/backend/jemalloc/jemalloc.c \
	alloc/backend/jemalloc/jemalloc.h \
	alloc/backend/jemalloc/slabs.c \
	alloc/backend/jemalloc/slabs.h \
	alloc/backend/jemalloc/statistics.c \
	alloc/backend/jemalloc/statistics.h \
	alloc/base/base.h \
	alloc/base/host.c \
	alloc/base/host.h \
	alloc/base/lock.c \
	alloc/base/lock.h \
	alloc/base/pages.c \
	alloc/base/pages.h \
	alloc/base/ranges.c \
	alloc/base/ranges.h \
	alloc/base/state.c \
	alloc/base/state.h \
	alloc/channel/channel.c \
	alloc/channel/channel.h \
	alloc/channel/family.c \
	alloc/channel/family.h \
	alloc/channel/journal.c \
	alloc/channel/journal.h \
	alloc/channel/readings.c \
	alloc/channel/readings.h \
	alloc/channel/requests.c \
	alloc/channel/requests.h \
	alloc/channel/spawn.c \
	alloc/channel/spawn.h \
	alloc/isolation/chosen.c \
	alloc/isolation/chosen.h \
	alloc/isolation/isolation.c \
	alloc/isolation/isolation.h \
	alloc/platform/symbols.c \
	alloc/platform/symbols.h \
	alloc/sampling/budget.c \
	alloc/sampling/budget.h \
	alloc/sampling/creep.c \
	alloc/sampling/creep.h \
	alloc/sampling/labels.c \
	alloc/sampling/labels.h \
	alloc/sampling/lifetimes.c \
	alloc/sampling/lifetimes.h \
	alloc/sampling/live.c \
	alloc/sampling/live.h \
	alloc/sampling/sampler.c \
	alloc/sampling/sampler.h \
	alloc/sampling/buckets.c \
	alloc/sampling/buckets.h \
	alloc/stack/cfi.c \
	alloc/stack/cfi.h \
	alloc/stack/frames.c \
	alloc/stack/frames.h \
	alloc/stack/modules.c \
	alloc/stack/modules.h \
	alloc/stack/named.c \
	alloc/stack/named.h \
	alloc/stack/readable.h \
	alloc/stack/rules.c \
	alloc/stack/rules.h \
	alloc/stack/walk.c \
	alloc/stack/walk.h

# Both libraries have all of these, and differ in what they export and what they need.
noinst_LTLIBRARIES += alloc/libentry.la
alloc_libentry_la_CFLAGS = $(ALLOC_CFLAGS)
# An optimised build calls nothing in libm, and the linker then leaves it out.
alloc_libentry_la_LIBADD = alloc/libinternal.la tools/librecorder.la stats/libencoding.la -lm
alloc_libentry_la_SOURCES = \
	alloc/base/extremes.c \
	alloc/entry/api.c \
	alloc/entry/attach.c \
	alloc/entry/diversions.c \
	alloc/entry/diversions.h \
	alloc/entry/doors.h \
	alloc/entry/jemalloc_api.c \
	alloc/entry/lifecycle.c \
	alloc/entry/malloc.c \
	alloc/entry/mappings.c \
	alloc/entry/next.h \
	alloc/entry/operators.c \
	alloc/entry/process.c
# Binding now keeps the loader, and the stack that it uses, out of malloc.
ALLOC_LDFLAGS = -version-info 0:0:0 -Wl,-z,now,-z,nodelete,-e,hw_recorder_main

lib_LTLIBRARIES += libheapwhy.la
libheapwhy_la_CFLAGS = $(ALLOC_CFLAGS)
libheapwhy_la_SOURCES = alloc/entry/glibc_extras.c
libheapwhy_la_LIBADD = alloc/libentry.la
# The linker sees no call to jemalloc, and so no need for it. One word, or libtool would reorder it.
libheapwhy_la_LDFLAGS = $(ALLOC_LDFLAGS) -Wl,--version-script=$(srcdir)/alloc/exports.map \
	$(JEMALLOC_LIBS) -Wl,--push-state,--no-as-needed,-ljemalloc,--pop-state
EXTRA_libheapwhy_la_DEPENDENCIES = alloc/exports.map

lib_LTLIBRARIES += libheapwhy-native.la
libheapwhy_native_la_SOURCES =
libheapwhy_native_la_LIBADD = alloc/libentry.la
libheapwhy_native_la_LDFLAGS = $(ALLOC_LDFLAGS) -Wl,--version-script=alloc/exports-native.map
EXTRA_libheapwhy_native_la_DEPENDENCIES = alloc/exports-native.map
alloc/exports-native.map: $(srcdir)/alloc/exports.map
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed '/Only libheapwhy.so/,/^local:/{/^local:/!d}' $< >$@
CLEANFILES += alloc/exports-native.map
EXTRA_DIST += alloc/exports.map

include_HEADERS = alloc/heapwhy.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = heapwhy.pc
