/* Paints a picture to work on, for when the user brings none. */
#ifndef THUMBNAILS_LANDSCAPE_H
#define THUMBNAILS_LANDSCAPE_H

/* Fills width * height RGB pixels. */
void paint_landscape(unsigned char *pixels, int width, int height);

#endif
