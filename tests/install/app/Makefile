CFLAGS = -O1 -Wall -Wextra -Werror -I.

app: app.o lapse.o
