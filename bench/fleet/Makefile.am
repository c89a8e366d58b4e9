EXTRA_DIST += bench/fleet/thousand

# BENCH_FLAGS is the number of recordings.
.PHONY: bench-fleet
bench-fleet: all-am
	@HEAPWHY='$(abs_top_builddir)/heapwhy' LIBHEAPWHY='$(abs_top_builddir)/.libs/libheapwhy.so' \
		$(srcdir)/bench/fleet/thousand $(BENCH_FLAGS)
