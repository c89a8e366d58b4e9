heapwhy_SOURCES += \
	tools/commands/export/export.c \
	tools/commands/export/folded.c \
	tools/commands/export/labels.c \
	tools/commands/export/labels.h \
	tools/commands/export/metrics.c \
	tools/commands/export/metrics.h \
	tools/commands/export/pprof.c \
	tools/commands/export/pprof.h \
	tools/commands/export/samples.c \
	tools/commands/export/samples.h

PPROF_GENERATED = tools/commands/export/profile.pb-c.c tools/commands/export/profile.pb-c.h
nodist_heapwhy_SOURCES += $(PPROF_GENERATED)
BUILT_SOURCES += $(PPROF_GENERATED)
CLEANFILES += $(PPROF_GENERATED)
EXTRA_DIST += tools/commands/export/profile.proto

tools/commands/export/profile.pb-c.c: tools/commands/export/profile.proto
	$(AM_V_GEN)protoc-c -I$(srcdir) --c_out=. $(srcdir)/tools/commands/export/profile.proto
tools/commands/export/profile.pb-c.h: tools/commands/export/profile.pb-c.c ;
# BUILT_SOURCES does nothing for a target such as `make bench`.
$(heapwhy_OBJECTS): | tools/commands/export/profile.pb-c.h

tests_product_product_SOURCES += tests/product/export.c
EXTRA_DIST += tests/product/hosts/labelled.c tests/product/hosts/plugins.c

# The tests read profiles with pprof itself, which Debian ships only as source.
PPROF_GOPATH = /usr/share/gocode
EXTRA_tests_product_product_DEPENDENCIES += tools/commands/export/real-pprof
CLEANFILES += tools/commands/export/real-pprof
tools/commands/export/real-pprof:
	$(AM_V_GEN)cache=$$(mktemp -d) && trap 'rm -rf "$$cache"' EXIT && \
		GO111MODULE=off GOPATH='$(PPROF_GOPATH)' GOCACHE="$$cache" go build -o $@ github.com/google/pprof
