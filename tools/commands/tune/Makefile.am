stats_libanalysis_la_SOURCES += \
	stats/tune/candidates.c \
	stats/tune/choice.c \
	stats/tune/choice.h \
	stats/tune/conclusion.c \
	stats/tune/conclusion.h \
	stats/tune/conf.c \
	stats/tune/conf.h \
	stats/tune/evidence.c \
	stats/tune/evidence.h \
	stats/tune/experiment.c \
	stats/tune/experiment.h \
	stats/tune/trial.c \
	stats/tune/trial.h

heapwhy_SOURCES += \
	tools/commands/tune/allocator.c \
	tools/commands/tune/allocator.h \
	tools/commands/tune/crashes.c \
	tools/commands/tune/crashes.h \
	tools/commands/tune/input.c \
	tools/commands/tune/input.h \
	tools/commands/tune/job.c \
	tools/commands/tune/job.h \
	tools/views/tune_json.c \
	tools/commands/tune/metrics.c \
	tools/commands/tune/metrics.h \
	tools/commands/tune/progress.c \
	tools/commands/tune/progress.h \
	tools/commands/tune/request.c \
	tools/commands/tune/request.h \
	tools/commands/tune/runner.c \
	tools/commands/tune/runner.h \
	tools/commands/tune/server.c \
	tools/commands/tune/server.h \
	tools/commands/tune/survey.c \
	tools/commands/tune/survey.h \
	tools/views/tune_text.c \
	tools/commands/tune/tree.c \
	tools/commands/tune/tree.h \
	tools/commands/tune/tune.c \
	tools/views/tune.h \
	tools/commands/tune/watch.c \
	tools/commands/tune/watch.h

tests_unit_unit_SOURCES += tests/unit/tune.c
tests_product_product_SOURCES += tests/product/tune.c
EXTRA_DIST += tests/product/hosts/tunable.c
