alloc_libentry_la_SOURCES += \
	alloc/python/arenas.c \
	alloc/python/arenas.h \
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
