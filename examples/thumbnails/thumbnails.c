/*
 * Makes thumbnails of images on several threads, with stb: decode, resize, encode. The results
 * stay in memory. Usage: thumbnails [IMAGE...]
 */
#include "landscape.h"

#include <lapse.h>
#include <stb_image.h>
#include <stb_image_resize.h>
#include <stb_image_write.h>

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { WORKERS = 2, CHANNELS = 3, JPEG_QUALITY = 85, COPIES_OF_SAMPLE = 8 };

struct image {
    unsigned char *pixels;
    int width, height;
};

struct buffer {
    char *bytes;
    size_t size;
};

static struct {
    char **paths; /* NULL: every job is the sample */
    struct buffer sample;
    int count;
    atomic_int next, failures, thumbnails;
    atomic_size_t bytes_out;
} jobs;

static size_t size_of(struct image image)
{
    return (size_t)image.width * (size_t)image.height * CHANNELS;
}

static void append_to_stream(void *stream, void *bytes, int size)
{
    fwrite(bytes, 1, (size_t)size, stream);
}

static struct buffer encode(struct image image, bool as_png)
{
    struct buffer result = {NULL, 0};
    FILE *stream = open_memstream(&result.bytes, &result.size);
    if (!stream)
        return result;
    if (as_png) {
        LAPSE_ZONE_BYTES("encode png", size_of(image));
        stbi_write_png_to_func(append_to_stream, stream, image.width, image.height, CHANNELS,
                               image.pixels, 0);
    } else {
        LAPSE_ZONE_BYTES("encode jpeg", size_of(image));
        stbi_write_jpg_to_func(append_to_stream, stream, image.width, image.height, CHANNELS,
                               image.pixels, JPEG_QUALITY);
    }
    fclose(stream);
    return result;
}

static struct image decode(int job)
{
    LAPSE_FUNCTION();
    struct image image = {NULL, 0, 0};
    int channels;
    errno = 0;
    image.pixels =
        jobs.paths
            ? stbi_load(jobs.paths[job], &image.width, &image.height, &channels, CHANNELS)
            : stbi_load_from_memory((const stbi_uc *)jobs.sample.bytes, (int)jobs.sample.size,
                                    &image.width, &image.height, &channels, CHANNELS);
    LAPSE_BYTES(size_of(image));
    if (!image.pixels)
        fprintf(stderr, "thumbnails: cannot read %s: %s. Give JPEG, PNG, BMP, GIF or TGA files.\n",
                jobs.paths ? jobs.paths[job] : "the sample",
                errno ? strerror(errno) : stbi_failure_reason());
    return image;
}

static struct image resize(struct image from, int longest_side)
{
    LAPSE_ZONE_BYTES("resize", size_of(from));
    double scale = (double)longest_side / (from.width > from.height ? from.width : from.height);
    struct image to = {NULL, 1 + (int)((from.width - 1) * scale),
                       1 + (int)((from.height - 1) * scale)};
    to.pixels = calloc(1, size_of(to));
    if (to.pixels)
        stbir_resize_uint8_srgb(from.pixels, from.width, from.height, 0, to.pixels, to.width,
                                to.height, 0, CHANNELS, STBIR_ALPHA_CHANNEL_NONE, 0);
    return to;
}

/* Each thumbnail is made from the one before it. Large ones are JPEG, small ones PNG. */
static bool make_thumbnails(int job)
{
    enum { LARGEST = 1024, SMALLEST = 64, LARGEST_PNG = 256 };
    LAPSE_FUNCTION();
    struct image image = decode(job);
    for (int side = LARGEST; image.pixels && side >= SMALLEST; side /= 2) {
        struct image smaller = resize(image, side);
        free(image.pixels);
        image = smaller;
        struct buffer encoded =
            image.pixels ? encode(image, side <= LARGEST_PNG) : (struct buffer){NULL, 0};
        jobs.thumbnails++;
        jobs.bytes_out += encoded.size;
        free(encoded.bytes);
    }
    bool succeeded = image.pixels != NULL;
    free(image.pixels);
    return succeeded;
}

static void *work(void *unused)
{
    LAPSE_THREAD_NAME("worker");
    for (int job; (job = jobs.next++) < jobs.count;)
        jobs.failures += !make_thumbnails(job);
    return unused;
}

static struct buffer make_sample(void)
{
    LAPSE_FUNCTION();
    struct image image = {NULL, 2400, 1600};
    image.pixels = malloc(size_of(image));
    if (!image.pixels)
        return (struct buffer){NULL, 0};
    paint_landscape(image.pixels, image.width, image.height);
    struct buffer sample = encode(image, false);
    free(image.pixels);
    return sample;
}

int main(int argc, char **argv)
{
    jobs.paths = argc > 1 ? argv + 1 : NULL;
    jobs.count = argc > 1 ? argc - 1 : COPIES_OF_SAMPLE;
    if (!jobs.paths)
        jobs.sample = make_sample();

    pthread_t workers[WORKERS];
    int started = 0;
    while (started < WORKERS && pthread_create(&workers[started], NULL, work, NULL) == 0)
        started++;
    if (started == 0)
        work(NULL);
    while (started > 0)
        pthread_join(workers[--started], NULL);

    free(jobs.sample.bytes);
    printf("made %d thumbnails, %zu KB in all\n", jobs.thumbnails, jobs.bytes_out / 1024);
    return jobs.failures ? 2 : 0;
}
