# make && HEAPWHY_CONF=output:app.hw ./app && heapwhy verdict app.hw
CFLAGS += -g $(shell pkg-config --cflags heapwhy)
LDLIBS += $(shell pkg-config --libs heapwhy)

app: app.c
