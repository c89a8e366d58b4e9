heapwhy_SOURCES += \
	tools/top/follow.c \
	tools/top/follow.h \
	tools/top/panes.c \
	tools/top/panes.h \
	tools/top/picture.c \
	tools/top/picture.h \
	tools/top/screen.c \
	tools/top/screen.h \
	tools/top/top.c \
	tools/top/view.c \
	tools/top/view.h

EXTRA_DIST += tests/product/hosts/watched.c
stats_libanalysis_la_SOURCES += stats/top/rates.c stats/top/rates.h
tests_product_product_SOURCES += tests/product/top.c
dist_doc_DATA += docs/top.md
