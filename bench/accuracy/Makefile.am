# make bench-accuracy BENCH_FLAGS='--seeds 1-5 --busy'; --help lists the flags.

accuracy_programs = bench/accuracy/scenarios bench/accuracy/static-binary \
	bench/accuracy/own-allocator
EXTRA_PROGRAMS += $(accuracy_programs)

# Built as programs are for production, so that stacks must come from the unwind tables.
accuracy_flags = -O2 -g -fomit-frame-pointer -pthread

accuracy_support = \
	bench/accuracy/support/draw.c \
	bench/accuracy/support/draw.h \
	bench/accuracy/support/pool.c \
	bench/accuracy/support/pool.h \
	bench/accuracy/support/run.c \
	bench/accuracy/support/run.h \
	bench/accuracy/support/scenario.c \
	bench/accuracy/support/scenario.h \
	bench/accuracy/support/service.c \
	bench/accuracy/support/service.h \
	bench/accuracy/support/sizes.c \
	bench/accuracy/support/sizes.h \
	bench/accuracy/support/support.h \
	bench/accuracy/support/traffic.c \
	bench/accuracy/support/traffic.h \
	bench/accuracy/support/workers.c \
	bench/accuracy/support/workers.h

bench_accuracy_scenarios_SOURCES = $(accuracy_support) \
	bench/accuracy/synthetic/allocator.c \
	bench/accuracy/synthetic/cache.c \
	bench/accuracy/synthetic/catalogue.c \
	bench/accuracy/synthetic/churn.c \
	bench/accuracy/synthetic/containers.cc \
	bench/accuracy/synthetic/fragmentation.c \
	bench/accuracy/synthetic/healthy.c \
	bench/accuracy/synthetic/leak.c \
	bench/accuracy/synthetic/mixed.c \
	bench/accuracy/synthetic/non_heap.c \
	bench/accuracy/synthetic/short.c \
	bench/accuracy/synthetic/workload.c \
	bench/accuracy/synthetic/wrappers.c
bench_accuracy_scenarios_CFLAGS = $(AM_CFLAGS) $(accuracy_flags)
bench_accuracy_scenarios_CXXFLAGS = $(AM_CXXFLAGS) $(accuracy_flags)
bench_accuracy_scenarios_LDADD = -lm

bench_accuracy_static_binary_SOURCES = $(accuracy_support) bench/accuracy/synthetic/static_binary.c
bench_accuracy_static_binary_CFLAGS = $(AM_CFLAGS) $(accuracy_flags)
bench_accuracy_static_binary_LDFLAGS = -all-static
bench_accuracy_static_binary_LDADD = -lm

bench_accuracy_own_allocator_SOURCES = $(accuracy_support) bench/accuracy/synthetic/own_allocator.c
bench_accuracy_own_allocator_CFLAGS = $(AM_CFLAGS) $(accuracy_flags)
bench_accuracy_own_allocator_LDADD = -lm

EXTRA_DIST += \
	bench/accuracy/README.md \
	bench/accuracy/driver/__init__.py \
	bench/accuracy/driver/__main__.py \
	bench/accuracy/driver/flow.py \
	bench/accuracy/driver/node.py \
	bench/accuracy/driver/options.py \
	bench/accuracy/driver/processes.py \
	bench/accuracy/driver/report.py \
	bench/accuracy/driver/score.py \
	bench/accuracy/driver/stage.py \
	bench/accuracy/driver/synthetic.py \
	bench/accuracy/driver/trials.py \
	bench/accuracy/driver/truth.py \
	bench/accuracy/driver/verdict.py \
	bench/accuracy/driver/real/__init__.py \
	bench/accuracy/driver/real/interpreters.py \
	bench/accuracy/driver/real/load.py \
	bench/accuracy/driver/real/memcached.py \
	bench/accuracy/driver/real/nginx.py \
	bench/accuracy/driver/real/redis.py \
	bench/accuracy/driver/real/server.py \
	bench/accuracy/driver/real/shell.py \
	bench/accuracy/driver/real/sqlite.py \
	bench/accuracy/driver/sets/__init__.py \
	bench/accuracy/driver/sets/pace.py \
	bench/accuracy/driver/sets/postgres.py \
	bench/accuracy/driver/sets/resp.py \
	bench/accuracy/driver/sets/scripts.py \
	bench/accuracy/driver/sets/unprivileged.py \
	bench/accuracy/driver/sets/wsgi.py

# The unseen sets, a row each. See driver/sets/__init__.py.
include bench/accuracy/driver/sets/a/Makefile.am
include bench/accuracy/driver/sets/b/Makefile.am
include bench/accuracy/driver/sets/c/Makefile.am

.PHONY: bench-accuracy
bench-accuracy: all-am $(accuracy_programs)
	$(AM_V_at)HEAPWHY=$(abs_top_builddir)/heapwhy PYTHONPATH=$(abs_top_srcdir)/bench/accuracy \
		python3 -B -m driver $(BENCH_FLAGS)
