/* Android: an app's error stream leads nowhere, so what would go there goes to logcat. */
#ifndef LAPSE_OS_ANDROID_LOGCAT_H
#define LAPSE_OS_ANDROID_LOGCAT_H

#include "os/compiler.h"

#include <android/log.h>
#include <string.h>

/* One entry for each line, because logcat cuts an entry at about 4 KB. */
static inline void logcat_write(const char *text, size_t size)
{
    char entry[1024];
    for (const char *end = text + size; text < end;) {
        size_t length = 0;
        while (text + length < end && text[length] != '\n' && length < sizeof entry - 1)
            length++;
        memcpy(entry, text, length);
        entry[length] = '\0';
        if (length > 0)
            __android_log_write(ANDROID_LOG_INFO, "lapse", entry);
        text += length + (text + length < end && text[length] == '\n');
    }
}

#endif
