# `make bench` measures heapwhy's cost beside its peers. BENCH_FLAGS=--help lists its options.
OVERHEAD_EXECUTABLES = \
	bench/overhead/generate \
	bench/overhead/programs/containers \
	bench/overhead/programs/deep_stacks \
	bench/overhead/programs/hold_blocks \
	bench/overhead/programs/hold_mappings \
	bench/overhead/programs/hot_pair \
	bench/overhead/programs/longest_stop \
	bench/overhead/programs/many_stacks \
	bench/overhead/programs/many_threads \
	bench/overhead/programs/map_loop \
	bench/overhead/programs/mixed_sizes \
	bench/overhead/programs/random_frees \
	bench/overhead/programs/realloc_growth \
	bench/overhead/programs/remote_frees \
	bench/overhead/programs/single_threaded \
	bench/overhead/programs/spawn_loop
bench_overhead_generate_SOURCES = bench/overhead/generate.c tests/support/forge.c
bench_overhead_generate_CFLAGS = $(AM_CFLAGS)
bench_overhead_generate_LDADD = stats/libencoding.la -lm
bench_overhead_programs_containers_SOURCES = bench/overhead/programs/containers.cc
bench_overhead_programs_single_threaded_SOURCES = bench/overhead/programs/single_threaded.cc

EXTRA_LTLIBRARIES = bench/overhead/libforward.la
bench_overhead_libforward_la_SOURCES = bench/overhead/forward.c
bench_overhead_libforward_la_CFLAGS = $(AM_CFLAGS) -fno-builtin
bench_overhead_libforward_la_LDFLAGS = -avoid-version -rpath /nowhere
CLEANFILES += $(EXTRA_LTLIBRARIES)

EXTRA_PROGRAMS += $(OVERHEAD_EXECUTABLES)
EXTRA_DIST += \
	bench/overhead/harness/__init__.py \
	bench/overhead/harness/__main__.py \
	bench/overhead/harness/allocators.py \
	bench/overhead/harness/benchmarks.py \
	bench/overhead/harness/bindings.py \
	bench/overhead/harness/instructions.py \
	bench/overhead/harness/markdown.py \
	bench/overhead/harness/options.py \
	bench/overhead/harness/pairs.py \
	bench/overhead/harness/probes/__init__.py \
	bench/overhead/harness/probes/budget.py \
	bench/overhead/harness/probes/catalogue.py \
	bench/overhead/harness/probes/idle.py \
	bench/overhead/harness/probes/memory.py \
	bench/overhead/harness/probes/node.py \
	bench/overhead/harness/probes/python.py \
	bench/overhead/harness/probes/reader.py \
	bench/overhead/harness/probes/running.py \
	bench/overhead/harness/probes/startup.py \
	bench/overhead/harness/probes/stops.py \
	bench/overhead/harness/processes.py \
	bench/overhead/harness/product.py \
	bench/overhead/harness/progress.py \
	bench/overhead/harness/redis.py \
	bench/overhead/harness/spread.py \
	bench/overhead/harness/targets.py \
	bench/overhead/harness/timing.py \
	bench/overhead/harness/timing_tables.py \
	bench/overhead/harness/timing_targets.py \
	bench/overhead/inputs/compiled.cc \
	bench/overhead/inputs/documents.py \
	bench/overhead/inputs/orders.sql \
	bench/overhead/inputs/service.py \
	bench/overhead/inputs/stalls.js \
	bench/overhead/programs/workload.h

.PHONY: bench
bench: all-am $(OVERHEAD_EXECUTABLES) $(EXTRA_LTLIBRARIES)
	@BUILD='$(abs_top_builddir)' HEAPWHY='$(abs_top_builddir)/heapwhy' \
		ALLOCATOR='$(ALLOCATOR)' \
		PYTHONPATH='$(abs_top_srcdir)/bench/overhead' python3 -B -m harness $(BENCH_FLAGS)
