# The recorder. It is in the library, which the loader runs as a program: see alloc/channel/spawn.c.
noinst_LTLIBRARIES += tools/librecorder.la
tools_librecorder_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
tools_librecorder_la_SOURCES = \
	tools/recorder/accounts.c \
	tools/recorder/accounts.h \
	tools/recorder/ages.c \
	tools/recorder/ages.h \
	tools/recorder/areas.c \
	tools/recorder/areas.h \
	tools/recorder/catalogue.c \
	tools/recorder/catalogue.h \
	tools/recorder/census.c \
	tools/recorder/census.h \
	tools/recorder/cgroup.c \
	tools/recorder/cgroup.h \
	tools/recorder/charge.c \
	tools/recorder/charge.h \
	tools/recorder/counts.c \
	tools/recorder/counts.h \
	tools/recorder/ending.c \
	tools/recorder/ending.h \
	tools/recorder/facts.c \
	tools/recorder/facts.h \
	tools/recorder/folding.c \
	tools/recorder/folding.h \
	tools/recorder/heap.c \
	tools/recorder/heap.h \
	tools/recorder/keeping.c \
	tools/recorder/keeping.h \
	tools/recorder/kernel.c \
	tools/recorder/kernel.h \
	tools/recorder/member.c \
	tools/recorder/member.h \
	tools/recorder/names.c \
	tools/recorder/names.h \
	tools/recorder/notices.c \
	tools/recorder/notices.h \
	tools/recorder/output.c \
	tools/recorder/output.h \
	tools/recorder/owners.c \
	tools/recorder/owners.h \
	tools/recorder/pagemap.c \
	tools/recorder/pagemap.h \
	tools/recorder/roster.c \
	tools/recorder/roster.h \
	tools/recorder/snapshots.c \
	tools/recorder/snapshots.h \
	tools/recorder/store.c \
	tools/recorder/store.h \
	tools/recorder/survey.c \
	tools/recorder/survey.h \
	tools/recorder/tally.c \
	tools/recorder/tally.h \
	tools/recorder/thin.c \
	tools/recorder/thin.h \
	tools/recorder/transcript.c \
	tools/recorder/transcript.h \
	tools/recorder/variables.c \
	tools/recorder/variables.h \
	tools/recorder/view.c \
	tools/recorder/view.h \
	tools/recorder/vigil.c \
	tools/recorder/vigil.h \
	tools/recorder/waiting.c \
	tools/recorder/waiting.h
libheapwhy_la_SOURCES += tools/recorder/main.c
