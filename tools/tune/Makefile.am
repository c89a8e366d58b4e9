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
	tools/tune/allocator.c \
	tools/tune/allocator.h \
	tools/tune/input.c \
	tools/tune/input.h \
	tools/tune/job.c \
	tools/tune/job.h \
	tools/tune/json.c \
	tools/tune/metrics.c \
	tools/tune/metrics.h \
	tools/tune/progress.c \
	tools/tune/progress.h \
	tools/tune/request.c \
	tools/tune/request.h \
	tools/tune/runner.c \
	tools/tune/runner.h \
	tools/tune/server.c \
	tools/tune/server.h \
	tools/tune/survey.c \
	tools/tune/survey.h \
	tools/tune/text.c \
	tools/tune/tree.c \
	tools/tune/tree.h \
	tools/tune/tune.c \
	tools/tune/views.h \
	tools/tune/watch.c \
	tools/tune/watch.h

dist_doc_DATA += docs/tune.md
tests_unit_unit_SOURCES += tests/unit/tune.c
tests_product_product_SOURCES += tests/product/tune.c
EXTRA_DIST += tests/product/hosts/tunable.c
