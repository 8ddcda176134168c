# `server` is an ordinary build, without lapse. `server-zones` records its zones.
LAPSE := $(dir $(shell command -v lapse))..
CFLAGS = -O1 -g -fno-inline -pthread -I$(LAPSE)/include

all: server server-zones

server: server.c
	$(CC) $(CFLAGS) -DLAPSE_ENABLED=0 $^ -o $@

server-zones: server.c
	$(CC) $(CFLAGS) $^ $(LAPSE)/lib/liblapse.a -o $@
