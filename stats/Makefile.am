# The part of the format that runs in the host.
noinst_LTLIBRARIES += stats/libencoding.la
stats_libencoding_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
stats_libencoding_la_SOURCES = \
	stats/format/arenas.c \
	stats/format/arenas.h \
	stats/format/atomics.h \
	stats/format/channel.h \
	stats/format/clock.h \
	stats/format/greeting.c \
	stats/format/greeting.h \
	stats/format/head.c \
	stats/format/head.h \
	stats/format/lines.c \
	stats/format/lines.h \
	stats/format/poisson.h \
	stats/format/process.c \
	stats/format/process.h \
	stats/format/encoder.c \
	stats/format/encoder.h \
	stats/format/isolation.h \
	stats/format/ledger.c \
	stats/format/ledger.h \
	stats/format/quantity.c \
	stats/format/quantity.h \
	stats/format/settings.c \
	stats/format/settings.h \
	stats/format/wire.c \
	stats/format/wire.h \
	stats/format/format.h

noinst_LTLIBRARIES += stats/libanalysis.la
stats_libanalysis_la_LIBADD = stats/libencoding.la -lm
stats_libanalysis_la_SOURCES = \
	stats/recording/reader.c \
	stats/recording/reader.h \
	stats/recording/replay.c \
	stats/array.h \
	stats/attribution.c \
	stats/attribution.h \
	stats/bins.c \
	stats/bins.h \
	stats/churn/activity.c \
	stats/churn/activity.h \
	stats/churn/churn.c \
	stats/churn/churn.h \
	stats/churn/pattern.c \
	stats/churn/pattern.h \
	stats/churn/sawtooth.c \
	stats/churn/sawtooth.h \
	stats/estimate.c \
	stats/estimate.h \
	stats/peaks.c \
	stats/peaks.h \
	stats/pinning.c \
	stats/pinning.h \
	stats/profile.c \
	stats/profile.h \
	stats/series.c \
	stats/series.h \
	stats/sites.c \
	stats/sites.h \
	stats/stretch.c \
	stats/stretch.h \
	stats/timeline.c \
	stats/timeline.h \
	stats/units.h \
	stats/wrappers.c \
	stats/wrappers.h \
	stats/ages.h \
	stats/verdict/account.c \
	stats/verdict/account.h \
	stats/verdict/allocator.c \
	stats/verdict/audit.h \
	stats/verdict/churn.c \
	stats/verdict/collections.c \
	stats/verdict/container.c \
	stats/verdict/copying.c \
	stats/verdict/dirty.c \
	stats/verdict/ending.c \
	stats/verdict/family.c \
	stats/verdict/family.h \
	stats/verdict/finding.c \
	stats/verdict/finding.h \
	stats/verdict/fragmentation.c \
	stats/verdict/growth.c \
	stats/verdict/inquiry.h \
	stats/verdict/limits.c \
	stats/verdict/managed.c \
	stats/verdict/managed.h \
	stats/verdict/managed_pools.c \
	stats/verdict/mapped.c \
	stats/verdict/mapped_sites.c \
	stats/verdict/mappings.c \
	stats/verdict/mappings.h \
	stats/verdict/operations.c \
	stats/verdict/parameters.h \
	stats/verdict/peak.c \
	stats/verdict/retention.c \
	stats/verdict/retention.h \
	stats/verdict/runtimes.c \
	stats/verdict/totals.c \
	stats/verdict/trend.c \
	stats/verdict/trend.h \
	stats/verdict/verdict.c \
	stats/verdict/verdict.h \
	stats/verdict/workload.c
