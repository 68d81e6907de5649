/* Making folders. */
#ifndef WEFT_RUNTIME_FOLDER_H
#define WEFT_RUNTIME_FOLDER_H

#include <weft/base.h>

/* Makes `path` and the folders above it, unless they exist. */
weft_status weft_folder_make(const char *path);

#endif
