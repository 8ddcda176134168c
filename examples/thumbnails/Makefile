# `thumbnails` is an ordinary build, without lapse. `thumbnails-zones` records its zones.
LAPSE := $(dir $(shell command -v lapse))..
CFLAGS = -O2 -g -pthread -I$(LAPSE)/include $(shell pkg-config --cflags stb)

thumbnails: thumbnails.c landscape.c stb.o
	$(CC) $(CFLAGS) -DLAPSE_ENABLED=0 $^ -lm -o $@

thumbnails-zones: thumbnails.c landscape.c stb.o
	$(CC) $(CFLAGS) $^ $(LAPSE)/lib/liblapse.a -lm -o $@
