# Black-box tests: suites/ launches hosts/ (one hazard each) and programs/ (real software).
TESTS += tests/safety/safety tests/safety/on-glibc
EXTRA_DIST += tests/safety/on-glibc
check_PROGRAMS += tests/safety/safety
tests_safety_safety_SOURCES = \
	tests/safety/harness.c \
	tests/safety/harness.h \
	tests/safety/suites/bounds.c \
	tests/safety/suites/contract.c \
	tests/safety/suites/descriptors.c \
	tests/safety/suites/keeping.c \
	tests/safety/suites/lifetime.c \
	tests/safety/suites/loader.c \
	tests/safety/suites/privacy.c \
	tests/safety/suites/processes.c \
	tests/safety/suites/programs.c \
	tests/safety/suites/recorder.c \
	tests/safety/suites/signals.c \
	tests/safety/suites/stacks.c \
	tests/safety/suites/survival.c \
	tests/safety/suites/terminal.c \
	tests/safety/suites/threads.c \
	tests/safety/suites/write_failures.c
tests_safety_safety_SOURCES += tests/support/skips.c
tests_safety_safety_CFLAGS = $(TEST_CFLAGS)
tests_safety_safety_LDADD = $(TEST_LIBS)

# Hosts link no libtool library, so they are real executables. Each is built from NAME.c.
check_PROGRAMS += \
	tests/safety/hosts/contract/alignment \
	tests/safety/hosts/contract/errno_kept \
	tests/safety/hosts/contract/failed_realloc \
	tests/safety/hosts/contract/new_handler \
	tests/safety/hosts/contract/out_of_memory \
	tests/safety/hosts/contract/overflow \
	tests/safety/hosts/contract/replaced_operators \
	tests/safety/hosts/contract/sized_delete \
	tests/safety/hosts/contract/throwing_new_handler \
	tests/safety/hosts/contract/usable_size \
	tests/safety/hosts/contract/zero_sizes \
	tests/safety/hosts/descriptors/close_pipe \
	tests/safety/hosts/descriptors/list \
	tests/safety/hosts/descriptors/replace_stderr \
	tests/safety/hosts/descriptors/reuse_all \
	tests/safety/hosts/lifetime/after_exit \
	tests/safety/hosts/lifetime/before_main \
	tests/safety/hosts/lifetime/immediate_exit \
	tests/safety/hosts/lifetime/last_thread_ends \
	tests/safety/hosts/lifetime/main_thread_exits \
	tests/safety/hosts/lifetime/thread_destructors \
	tests/safety/hosts/loader/dlerror_kept \
	tests/safety/hosts/loader/phdr_callback \
	tests/safety/hosts/loader/reload \
	tests/safety/hosts/processes/allowed_calls \
	tests/safety/hosts/processes/chdir \
	tests/safety/hosts/processes/daemon \
	tests/safety/hosts/processes/drop_privileges \
	tests/safety/hosts/processes/exec \
	tests/safety/hosts/processes/fork_while_allocating \
	tests/safety/hosts/processes/fork_while_loading \
	tests/safety/hosts/processes/inherited_blocks \
	tests/safety/hosts/processes/keep_capabilities \
	tests/safety/hosts/processes/process_limit \
	tests/safety/hosts/processes/seccomp \
	tests/safety/hosts/processes/setns \
	tests/safety/hosts/processes/spawn \
	tests/safety/hosts/processes/unshare \
	tests/safety/hosts/processes/vfork \
	tests/safety/hosts/recording/brief \
	tests/safety/hosts/recording/ends \
	tests/safety/hosts/recording/forking_server \
	tests/safety/hosts/recording/hostile_source \
	tests/safety/hosts/recording/secrets \
	tests/safety/hosts/recording/service \
	tests/safety/hosts/recording/setuid \
	tests/safety/hosts/recording/workers \
	tests/safety/hosts/signals/blocked \
	tests/safety/hosts/signals/counts_terminations \
	tests/safety/hosts/signals/dispositions \
	tests/safety/hosts/signals/handler_allocates \
	tests/safety/hosts/stacks/coroutines \
	tests/safety/hosts/stacks/deep_recursion \
	tests/safety/hosts/stacks/jit \
	tests/safety/hosts/stacks/made_up_return \
	tests/safety/hosts/stacks/no_unwind_tables \
	tests/safety/hosts/threads/alone \
	tests/safety/hosts/threads/cancellation \
	tests/safety/hosts/threads/exceptions \
	tests/safety/hosts/threads/large_tls \
	tests/safety/hosts/threads/minimal_stack \
	tests/safety/hosts/threads/remote_free \
	tests/safety/hosts/threads/short_lived

tests_safety_hosts_contract_new_handler_SOURCES = tests/safety/hosts/contract/new_handler.cc
tests_safety_hosts_contract_replaced_operators_SOURCES = tests/safety/hosts/contract/replaced_operators.cc
tests_safety_hosts_contract_sized_delete_SOURCES = tests/safety/hosts/contract/sized_delete.cc
tests_safety_hosts_contract_throwing_new_handler_SOURCES = tests/safety/hosts/contract/throwing_new_handler.cc
tests_safety_hosts_threads_exceptions_SOURCES = tests/safety/hosts/threads/exceptions.cc
tests_safety_hosts_threads_cancellation_CFLAGS = $(AM_CFLAGS) -fexceptions

SAFETY_PLUGIN_LDFLAGS = -module -avoid-version -rpath /nowhere
check_LTLIBRARIES += \
	tests/safety/plugins/eager.la \
	tests/safety/plugins/first.la \
	tests/safety/plugins/second.la
tests_safety_plugins_eager_la_LDFLAGS = $(SAFETY_PLUGIN_LDFLAGS)
tests_safety_plugins_first_la_LDFLAGS = $(SAFETY_PLUGIN_LDFLAGS)
tests_safety_plugins_second_la_LDFLAGS = $(SAFETY_PLUGIN_LDFLAGS)

EXTRA_DIST += \
	tests/safety/hosts/host.h \
	tests/safety/hosts/landmark.h \
	tests/safety/hosts/stacks/guarded_stack.h \
	tests/safety/plugins/plugin.h \
	tests/safety/programs/bash.sh \
	tests/safety/programs/chromium.sh \
	tests/safety/programs/gcc.sh \
	tests/safety/programs/git.sh \
	tests/safety/programs/java.sh \
	tests/safety/programs/nginx.sh \
	tests/safety/programs/node.sh \
	tests/safety/programs/perl.sh \
	tests/safety/programs/php.sh \
	tests/safety/programs/python.sh \
	tests/safety/programs/redis.sh \
	tests/safety/programs/sort.sh
