heapwhy_SOURCES += \
	tools/commands/top/follow.c \
	tools/commands/top/follow.h \
	tools/views/top/panes.c \
	tools/views/top/panes.h \
	tools/commands/top/picture.c \
	tools/commands/top/picture.h \
	tools/views/top/screen.c \
	tools/views/top/screen.h \
	tools/commands/top/top.c \
	tools/views/top/view.c \
	tools/views/top/view.h

EXTRA_DIST += tests/product/hosts/watched.c
stats_libanalysis_la_SOURCES += stats/top/rates.c stats/top/rates.h
tests_product_product_SOURCES += tests/product/top.c
