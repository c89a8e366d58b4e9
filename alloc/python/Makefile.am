alloc_libentry_la_SOURCES += \
	alloc/python/arenas.c \
	alloc/python/arenas.h \
	alloc/python/ending.c \
	alloc/python/ending.h \
	alloc/python/interpreter.c \
	alloc/python/interpreter.h \
	alloc/python/names.c \
	alloc/python/names.h \
	alloc/python/objects.c \
	alloc/python/objects.h \
	alloc/python/python.c \
	alloc/python/python.h \
	alloc/python/stacks.c \
	alloc/python/stacks.h

tests_product_product_SOURCES += tests/product/java.c tests/product/python.c
EXTRA_DIST += \
	bench/accuracy/driver/java.py \
	bench/accuracy/driver/python.py \
	bench/accuracy/java/Service.java \
	bench/accuracy/python/run.py \
	bench/accuracy/python/shop.py \
	tests/product/cpython.sh
