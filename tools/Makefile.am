bin_PROGRAMS += heapwhy
heapwhy_CPPFLAGS = $(AM_CPPFLAGS) $(TOOLS_CFLAGS) -DLIBDIR='"$(libdir)"'
heapwhy_LDADD = stats/libanalysis.la $(TOOLS_LIBS) -liberty
nodist_heapwhy_SOURCES =
heapwhy_SOURCES = \
	tools/analysis.c \
	tools/analysis.h \
	tools/bins.c \
	tools/churn.c \
	tools/cli.c \
	tools/cli.h \
	tools/main.c \
	tools/query.c \
	tools/query.h \
	tools/recording_file.c \
	tools/recording_file.h \
	tools/run.c \
	tools/sites.c \
	tools/timeline.c \
	tools/verdict.c \
	tools/window.c \
	tools/launch/aftermath.c \
	tools/launch/aftermath.h \
	tools/launch/child.c \
	tools/launch/child.h \
	tools/launch/environment.c \
	tools/launch/environment.h \
	tools/launch/executable.c \
	tools/launch/executable.h \
	tools/launch/family.h \
	tools/launch/isolation.h \
	tools/symbols/keep.h \
	tools/symbols/nature.c \
	tools/symbols/nature.h \
	tools/symbols/object.c \
	tools/symbols/object.h \
	tools/symbols/scopes.c \
	tools/symbols/scopes.h \
	tools/symbols/symbols.c \
	tools/symbols/symbols.h \
	tools/symbols/variables.h \
	tools/views/churn.c \
	tools/views/churn.h \
	tools/views/json.c \
	tools/views/json.h \
	tools/views/outside.h \
	tools/views/retention.h \
	tools/views/script.h \
	tools/views/site_text.c \
	tools/views/site_text.h \
	tools/views/text.c \
	tools/views/text.h \
	tools/views/verdict.h \
	tools/views/verdict_json.c \
	tools/views/verdict_text.c
