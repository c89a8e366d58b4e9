accuracy_programs += bench/accuracy/scenarios-a

bench_accuracy_scenarios_a_SOURCES = $(accuracy_support) \
	bench/accuracy/driver/sets/a/native/aborted_compression.c \
	bench/accuracy/driver/sets/a/native/buffer_free_list.c \
	bench/accuracy/driver/sets/a/native/catalogue.c \
	bench/accuracy/driver/sets/a/native/fiber_stacks.c \
	bench/accuracy/driver/sets/a/native/interned_symbols.cc \
	bench/accuracy/driver/sets/a/native/mailboxes.c \
	bench/accuracy/driver/sets/a/native/memtable.c \
	bench/accuracy/driver/sets/a/native/message_trees.c \
	bench/accuracy/driver/sets/a/native/order_book.c \
	bench/accuracy/driver/sets/a/native/orphaned_fragments.c \
	bench/accuracy/driver/sets/a/native/parked_importers.c \
	bench/accuracy/driver/sets/a/native/pinned_configurations.c \
	bench/accuracy/driver/sets/a/native/recycled_workers.c \
	bench/accuracy/driver/sets/a/native/refreshed_records.c \
	bench/accuracy/driver/sets/a/native/rising_calls.c \
	bench/accuracy/driver/sets/a/native/set.h \
	bench/accuracy/driver/sets/a/native/shop.c \
	bench/accuracy/driver/sets/a/native/squeezed_cache.c \
	bench/accuracy/driver/sets/a/native/stalled_epoch.c
bench_accuracy_scenarios_a_CFLAGS = $(AM_CFLAGS) $(accuracy_flags)
bench_accuracy_scenarios_a_CXXFLAGS = $(AM_CXXFLAGS) $(accuracy_flags)
bench_accuracy_scenarios_a_LDADD = -lm -lz

EXTRA_DIST += \
	bench/accuracy/driver/sets/a/__init__.py \
	bench/accuracy/driver/sets/a/databases.py \
	bench/accuracy/driver/sets/a/gunicorn.py \
	bench/accuracy/driver/sets/a/interpreters.py \
	bench/accuracy/driver/sets/a/nginx.py \
	bench/accuracy/driver/sets/a/redis.py \
	bench/accuracy/driver/sets/a/scripts/export.py \
	bench/accuracy/driver/sets/a/scripts/kept_exceptions.py \
	bench/accuracy/driver/sets/a/scripts/log-windows.pl \
	bench/accuracy/driver/sets/a/scripts/memoised_pages.py \
	bench/accuracy/driver/sets/a/scripts/promise-race.js \
	bench/accuracy/driver/sets/a/scripts/quotes.py \
	bench/accuracy/driver/sets/a/scripts/tokeniser.py \
	bench/accuracy/driver/sets/a/scripts/world.lua
