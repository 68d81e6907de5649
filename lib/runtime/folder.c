/* Making folders. */
#include <weft/folder.h>

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

weft_status weft_folder_make(const char *path) {
  char above[PATH_MAX];
  WEFT_CHECK(*path && snprintf(above, sizeof above, "%s/", path) < (int)sizeof above, WEFT_ERROR_OUTPUT,
             "cannot make the folder \"%.200s\": its name is empty or too long", path);
  for (char *slash = above; (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = '\0';
    struct stat status;
    WEFT_CHECK(mkdir(above, 0777) == 0 || errno == EEXIST, WEFT_ERROR_OUTPUT, "cannot make the folder %s: %m", above);
    WEFT_CHECK(stat(above, &status) == 0 && S_ISDIR(status.st_mode), WEFT_ERROR_OUTPUT, "%s is not a folder", above);
  }
  return WEFT_OK;
}
