heapwhy_SOURCES += \
	tools/serve/address.c \
	tools/serve/address.h \
	tools/serve/catalogue.c \
	tools/serve/catalogue.h \
	tools/serve/http.c \
	tools/serve/http.h \
	tools/serve/index.c \
	tools/serve/routes.c \
	tools/serve/routes.h \
	tools/serve/serve.c

tests_product_product_SOURCES += tests/product/serve.c

include monitoring/Makefile.am
