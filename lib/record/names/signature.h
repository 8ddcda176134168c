/* Finds the qualified name inside a C++ signature, such as __PRETTY_FUNCTION__ gives. */
#ifndef LAPSE_RECORD_NAMES_SIGNATURE_H
#define LAPSE_RECORD_NAMES_SIGNATURE_H

#include "os/compiler.h"

/* Narrows "static int ns::Box<T>::size(int) const [with T = char]" to "ns::Box<T>::size". */
INTERNAL void signature_shorten(const char **text, size_t *length);

#endif
