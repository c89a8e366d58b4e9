# Tests that need a kernel to themselves, so only tests/vm/run runs them.
check_PROGRAMS += tests/vm/kernel tests/vm/hosts/grower
tests_vm_kernel_CFLAGS = $(TEST_CFLAGS)
tests_vm_kernel_LDADD = $(TEST_LIBS)
tests_vm_kernel_SOURCES = \
	tests/vm/groups.c \
	tests/vm/groups.h \
	tests/vm/kills.c \
	tests/vm/limits.c \
	tests/vm/verdicts.c \
	tests/vm/yama.c
EXTRA_DIST += tests/vm/containers tests/vm/guest tests/vm/init tests/vm/recipes tests/vm/run
