accuracy_programs += bench/accuracy/scenarios-c

bench_accuracy_scenarios_c_SOURCES = $(accuracy_support) \
	bench/accuracy/driver/sets/c/native/abandoned_retries.c \
	bench/accuracy/driver/sets/c/native/catalogue.c \
	bench/accuracy/driver/sets/c/native/cleared_visited_set.cc \
	bench/accuracy/driver/sets/c/native/harvested_titles.cc \
	bench/accuracy/driver/sets/c/native/pipeline.c \
	bench/accuracy/driver/sets/c/native/query_threads.c \
	bench/accuracy/driver/sets/c/native/relay.c \
	bench/accuracy/driver/sets/c/native/set.h \
	bench/accuracy/driver/sets/c/native/shared_tiles.c \
	bench/accuracy/driver/sets/c/native/shrunk_datagrams.c \
	bench/accuracy/driver/sets/c/native/stitched_panorama.cc
bench_accuracy_scenarios_c_CFLAGS = $(AM_CFLAGS) $(accuracy_flags)
bench_accuracy_scenarios_c_CXXFLAGS = $(AM_CXXFLAGS) $(accuracy_flags)
bench_accuracy_scenarios_c_LDADD = -lm

EXTRA_DIST += \
	bench/accuracy/driver/sets/c/__init__.py \
	bench/accuracy/driver/sets/c/interpreters.py \
	bench/accuracy/driver/sets/c/scripts/bundle_digests.py \
	bench/accuracy/driver/sets/c/scripts/ledger.lua
