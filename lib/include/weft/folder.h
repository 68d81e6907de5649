/* Folders for output. */
#ifndef WEFT_FOLDER_H
#define WEFT_FOLDER_H

#include <weft/base.h>

WEFT_BEGIN_API

/** Makes `path` and the folders above it, unless they exist. Not collective. */
weft_status weft_folder_make(const char *path);

WEFT_END_API
#endif
