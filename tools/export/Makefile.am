heapwhy_SOURCES += \
	tools/export/dictionary.c \
	tools/export/dictionary.h \
	tools/export/export.c \
	tools/export/folded.c \
	tools/export/labels.c \
	tools/export/labels.h \
	tools/export/metrics.c \
	tools/export/metrics.h \
	tools/export/pprof.c \
	tools/export/pprof.h \
	tools/export/samples.c \
	tools/export/samples.h

PPROF_GENERATED = tools/export/profile.pb-c.c tools/export/profile.pb-c.h
nodist_heapwhy_SOURCES += $(PPROF_GENERATED)
BUILT_SOURCES += $(PPROF_GENERATED)
CLEANFILES += $(PPROF_GENERATED)
EXTRA_DIST += tools/export/profile.proto

tools/export/profile.pb-c.c: tools/export/profile.proto
	$(AM_V_GEN)protoc-c -I$(srcdir) --c_out=. $(srcdir)/tools/export/profile.proto
tools/export/profile.pb-c.h: tools/export/profile.pb-c.c ;
# BUILT_SOURCES does nothing for a target such as `make bench`.
$(heapwhy_OBJECTS): | tools/export/profile.pb-c.h

tests_product_product_SOURCES += tests/product/export.c
EXTRA_DIST += tests/product/hosts/labelled.c

# The tests read profiles with pprof itself, which Debian ships only as source.
PPROF_GOPATH = /usr/share/gocode
EXTRA_tests_product_product_DEPENDENCIES += tools/export/real-pprof
CLEANFILES += tools/export/real-pprof
tools/export/real-pprof:
	$(AM_V_GEN)cache=$$(mktemp -d) && trap 'rm -rf "$$cache"' EXIT && \
		GO111MODULE=off GOPATH='$(PPROF_GOPATH)' GOCACHE="$$cache" go build -o $@ github.com/google/pprof
