heapwhy_SOURCES += \
	tools/commands/serve/address.c \
	tools/commands/serve/address.h \
	tools/commands/serve/catalogue.c \
	tools/commands/serve/catalogue.h \
	tools/commands/serve/http.c \
	tools/commands/serve/http.h \
	tools/commands/serve/index.c \
	tools/commands/serve/routes.c \
	tools/commands/serve/routes.h \
	tools/commands/serve/serve.c

tests_product_product_SOURCES += tests/product/serve.c
EXTRA_DIST += tests/product/hosts/reference.go

include monitoring/Makefile.am
