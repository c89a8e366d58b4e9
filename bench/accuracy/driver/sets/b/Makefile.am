accuracy_programs += bench/accuracy/scenarios-b

bench_accuracy_scenarios_b_SOURCES = $(accuracy_support) \
	bench/accuracy/driver/sets/b/native/aligned_descriptors.c \
	bench/accuracy/driver/sets/b/native/buffered_uploads.c \
	bench/accuracy/driver/sets/b/native/catalogue.c \
	bench/accuracy/driver/sets/b/native/compacted_documents.c \
	bench/accuracy/driver/sets/b/native/copied_handlers.c \
	bench/accuracy/driver/sets/b/native/copied_settings.cc \
	bench/accuracy/driver/sets/b/native/draining_work_list.c \
	bench/accuracy/driver/sets/b/native/family.c \
	bench/accuracy/driver/sets/b/native/gateway.c \
	bench/accuracy/driver/sets/b/native/outage_spool.c \
	bench/accuracy/driver/sets/b/native/poisoned_shard.c \
	bench/accuracy/driver/sets/b/native/resized_cache.c \
	bench/accuracy/driver/sets/b/native/set.h \
	bench/accuracy/driver/sets/b/native/shared_model.c \
	bench/accuracy/driver/sets/b/native/staged_jobs.c \
	bench/accuracy/driver/sets/b/native/static_counters.c \
	bench/accuracy/driver/sets/b/native/thread_contexts.c \
	bench/accuracy/driver/sets/b/native/undo_history.cc \
	bench/accuracy/driver/sets/b/native/unfreed_patterns.c
bench_accuracy_scenarios_b_CFLAGS = $(AM_CFLAGS) $(accuracy_flags)
bench_accuracy_scenarios_b_CXXFLAGS = $(AM_CXXFLAGS) $(accuracy_flags)
bench_accuracy_scenarios_b_LDADD = -lm

EXTRA_DIST += \
	bench/accuracy/driver/sets/b/__init__.py \
	bench/accuracy/driver/sets/b/databases.py \
	bench/accuracy/driver/sets/b/interpreters.py \
	bench/accuracy/driver/sets/b/redis.py \
	bench/accuracy/driver/sets/b/scripts/archiver.bash \
	bench/accuracy/driver/sets/b/scripts/first-sightings.awk \
	bench/accuracy/driver/sets/b/scripts/heartbeats.js \
	bench/accuracy/driver/sets/b/scripts/latest_readings.py \
	bench/accuracy/driver/sets/b/scripts/named_loggers.py \
	bench/accuracy/driver/sets/b/scripts/nightly-index.pl \
	bench/accuracy/driver/sets/b/scripts/particles.lua \
	bench/accuracy/driver/sets/b/scripts/weak-metadata.js
