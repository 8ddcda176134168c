/* Compresses a picture to DXT, PNG and JPEG with stb, and decodes it again. Usage: codec ROUNDS */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef __clang_analyzer__
#define STB_DXT_IMPLEMENTATION
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#include <stb/stb_dxt.h>
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

enum { SIDE = 512, CHANNELS = 4, BLOCK = 4, JPEG_QUALITY = 90 };

static unsigned char picture[SIDE][SIDE][CHANNELS];
static unsigned char file[2 * sizeof picture];
static size_t file_size;

static void paint(void)
{
    unsigned grain = 1;
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            for (int channel = 0; channel < CHANNELS; channel++) {
                double wave = sin(x * 0.02 * (channel + 1) + 3 * sin(y * 0.013 * (channel + 2)));
                grain = grain * 1664525u + 1013904223u;
                picture[y][x][channel] =
                    channel == 3 ? 255 : (unsigned char)(120 + 100 * wave + (grain >> 29));
            }
        }
    }
}

static unsigned compress_texture(void)
{
    unsigned sum = 0;
    for (int y = 0; y < SIDE; y += BLOCK) {
        for (int x = 0; x < SIDE; x += BLOCK) {
            unsigned char block[BLOCK][BLOCK * CHANNELS];
            unsigned char packed[16];
            for (int row = 0; row < BLOCK; row++)
                memcpy(block[row], picture[y + row][x], sizeof block[row]);
            stb_compress_dxt_block(packed, block[0], 1, STB_DXT_HIGHQUAL);
            sum += packed[12];
        }
    }
    return sum;
}

static void append(void *context, void *bytes, int size)
{
    (void)context;
    memcpy(file + file_size, bytes, (size_t)size);
    file_size += (size_t)size;
}

static unsigned decode_file(void)
{
    int width, height, channels;
    unsigned char *pixels =
        stbi_load_from_memory(file, (int)file_size, &width, &height, &channels, CHANNELS);
    unsigned sum = pixels ? pixels[width * height] + (unsigned)file_size : 0;
    stbi_image_free(pixels);
    file_size = 0;
    return sum;
}

int main(int argc, char **argv)
{
    unsigned sum = 0;
    paint();
    for (long round = argc > 1 ? strtol(argv[1], NULL, 10) : 1; round > 0; round--) {
        sum += compress_texture();
        stbi_write_png_to_func(append, NULL, SIDE, SIDE, CHANNELS, picture, 0);
        sum += decode_file();
        stbi_write_jpg_to_func(append, NULL, SIDE, SIDE, CHANNELS, picture, JPEG_QUALITY);
        sum += decode_file();
    }
    printf("%u\n", sum);
    return 0;
}
