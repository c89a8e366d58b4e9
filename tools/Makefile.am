noinst_LTLIBRARIES += tools/libwords.la
tools_libwords_la_CPPFLAGS = $(AM_CPPFLAGS) $(TOOLS_CFLAGS)
tools_libwords_la_SOURCES = \
	tools/words/cache.c \
	tools/words/churn.c \
	tools/words/churn.h \
	tools/words/diff.c \
	tools/words/diff.h \
	tools/words/family.c \
	tools/words/figures.c \
	tools/words/fleet.c \
	tools/words/fleet.h \
	tools/words/flow.c \
	tools/words/late.c \
	tools/words/leak.c \
	tools/words/live.c \
	tools/words/live.h \
	tools/words/non_heap.c \
	tools/words/retention.c \
	tools/words/remainders.c \
	tools/words/remainders.h \
	tools/words/risk.c \
	tools/words/risk.h \
	tools/words/runtimes.c \
	tools/words/scan.c \
	tools/words/tune.c \
	tools/words/tune.h \
	tools/words/verdict.c \
	tools/words/verdict.h \
	tools/words/allocators.c \
	tools/words/allocators.h \
	tools/words/glibc.c \
	tools/words/jemalloc.c \
	tools/words/waste.c \
	tools/words/words.c \
	tools/words/words.h \
	tools/words/workload.c

bin_PROGRAMS += heapwhy
heapwhy_CPPFLAGS = $(AM_CPPFLAGS) $(TOOLS_CFLAGS) -DLIBDIR='"$(libdir)"'
heapwhy_LDADD = tools/libwords.la tools/librecorder.la stats/libanalysis.la $(TOOLS_LIBS) -liberty
nodist_heapwhy_SOURCES =
heapwhy_SOURCES = \
	tools/analysis.c \
	tools/analysis.h \
	tools/cli.c \
	tools/cli.h \
	tools/dictionary.c \
	tools/dictionary.h \
	tools/family.c \
	tools/family.h \
	tools/help.c \
	tools/help.h \
	tools/listing.c \
	tools/listing.h \
	tools/main.c \
	tools/option_values.c \
	tools/options.c \
	tools/options.h \
	tools/query.h \
	tools/recording_file.c \
	tools/recording_file.h \
	tools/relatives.c \
	tools/relatives.h \
	tools/window.c \
	tools/worker.c \
	tools/worker.h

heapwhy_SOURCES += \
	tools/symbols/append.c \
	tools/symbols/append.h \
	tools/symbols/build.c \
	tools/symbols/build.h \
	tools/symbols/built_in.c \
	tools/symbols/built_in.h \
	tools/symbols/debuginfod.c \
	tools/symbols/debuginfod.h \
	tools/symbols/extent.c \
	tools/symbols/extent.h \
	tools/symbols/function_name.c \
	tools/symbols/function_name.h \
	tools/symbols/keep.c \
	tools/symbols/keep.h \
	tools/symbols/keep_run.c \
	tools/symbols/object.c \
	tools/symbols/object.h \
	tools/symbols/scopes.c \
	tools/symbols/scopes.h \
	tools/symbols/script.c \
	tools/symbols/script.h \
	tools/symbols/source_map.c \
	tools/symbols/source_map.h \
	tools/symbols/symbols.c \
	tools/symbols/symbols.h \
	tools/symbols/variables.h \
	tools/symbols/wrapper_hint.c \
	tools/symbols/wrapper_hint.h

heapwhy_SOURCES += \
	tools/commands/bins.c \
	tools/commands/churn.c \
	tools/commands/names.c \
	tools/commands/sites.c \
	tools/commands/timeline.c \
	tools/commands/verdict.c

heapwhy_SOURCES += \
	tools/commands/run/bystander.c \
	tools/commands/run/bystander.h \
	tools/commands/run/child.c \
	tools/commands/run/child.h \
	tools/commands/run/environment.c \
	tools/commands/run/environment.h \
	tools/commands/run/executable.c \
	tools/commands/run/executable.h \
	tools/commands/run/exit_status.c \
	tools/commands/run/exit_status.h \
	tools/commands/run/isolation.c \
	tools/commands/run/isolation.h \
	tools/commands/run/run.c \
	tools/commands/run/run.h \
	tools/commands/run/unloadable.c \
	tools/commands/run/unloadable.h

heapwhy_SOURCES += \
	tools/views/churn.c \
	tools/views/churn.h \
	tools/views/json.c \
	tools/views/json.h \
	tools/views/mappings.h \
	tools/views/overview.c \
	tools/views/site_text.c \
	tools/views/site_text.h \
	tools/views/text.c \
	tools/views/text.h \
	tools/views/timeline.c \
	tools/views/timeline.h \
	tools/views/verdict.h \
	tools/views/verdict_json.c \
	tools/views/verdict_text.c
