heapwhy_SOURCES += \
	tools/commands/watch.c \
	tools/target/attach.c \
	tools/target/attach.h \
	tools/target/blocking.c \
	tools/target/blocking.h \
	tools/target/copy.c \
	tools/target/copy.h \
	tools/target/descendants.c \
	tools/target/descendants.h \
	tools/target/injection.c \
	tools/target/injection.h \
	tools/target/linkage.c \
	tools/target/linkage.h \
	tools/target/moment.c \
	tools/target/moment.h \
	tools/target/room.c \
	tools/target/room.h \
	tools/target/seccomp.c \
	tools/target/seccomp.h \
	tools/target/session.c \
	tools/target/session.h \
	tools/target/standin.c \
	tools/target/standin.h \
	tools/target/target.c \
	tools/target/target.h \
	tools/target/watcher.c

tests_product_product_SOURCES += \
	tests/product/attach.c \
	tests/product/running.c \
	tests/product/running.h \
	tests/product/watch.c
EXTRA_DIST += \
	tests/product/hosts/restless.c \
	tests/product/hosts/unprepared.cc \
	tests/product/rounds.sh
