heapwhy_SOURCES += \
	tools/apart.c \
	tools/apart.h \
	tools/listing.c \
	tools/listing.h
