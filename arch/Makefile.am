# All that depends on the processor: see arch/arch.h.
stats_libencoding_la_SOURCES += arch/aarch64/arch.h arch/arch.h arch/x86_64/arch.h
heapwhy_SOURCES += arch/tracee.h

if AARCH64
alloc_libinternal_la_SOURCES += \
	arch/aarch64/no_scan.c \
	arch/aarch64/side_stack.c
heapwhy_SOURCES += arch/aarch64/tracee.c
else
alloc_libinternal_la_SOURCES += \
	arch/x86_64/halt.c \
	arch/x86_64/leave.c \
	arch/x86_64/leave.h \
	arch/x86_64/restart.c \
	arch/x86_64/side_stack.c
heapwhy_SOURCES += arch/x86_64/tracee.c
endif
