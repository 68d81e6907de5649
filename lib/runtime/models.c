/* The folder for StarPU's performance models. */
#include "lib/runtime/models.h"

#include <weft/folder.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STARPU_PATH_LIMIT = 150 }; /* it adds file names to the folder in buffers of 256 bytes */

static bool usable(const char *folder) {
  return strlen(folder) <= STARPU_PATH_LIMIT && weft_folder_make(folder) == WEFT_OK && access(folder, W_OK | X_OK) == 0;
}

static weft_status choose_folder(weft_models *models) {
  const char *chosen = getenv("STARPU_PERF_MODEL_DIR");
  if (chosen) {
    (void)snprintf(models->folder, sizeof models->folder, "%s", chosen);
    WEFT_CHECK(usable(chosen), WEFT_ERROR_OUTPUT,
               "STARPU_PERF_MODEL_DIR is \"%s\": StarPU needs a writable folder with a path of at most %d bytes",
               chosen, STARPU_PATH_LIMIT);
    return WEFT_OK;
  }
  const char *home = NULL;
  const char *const variables[] = {"XDG_CACHE_HOME", "STARPU_HOME", "HOME"}; /* in StarPU's order */
  for (int i = 0; i < 3 && !home; i++) home = getenv(variables[i]);
  if (home) {
    (void)snprintf(models->folder, sizeof models->folder, "%s/.starpu/sampling", home);
    if (usable(models->folder)) return WEFT_OK;
  }
  const char *temporary = getenv("TMPDIR");
  (void)snprintf(models->folder, sizeof models->folder, "%s/weft-models-%u", temporary ? temporary : "/tmp", getuid());
  models->moved = true;
  struct stat status;
  (void)mkdir(models->folder, 0700);
  WEFT_CHECK(lstat(models->folder, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == getuid() &&
                 usable(models->folder),
             WEFT_ERROR_OUTPUT,
             "StarPU's performance models fit neither in the home folder nor in %s: set STARPU_PERF_MODEL_DIR",
             models->folder);
  return WEFT_OK;
}

weft_status weft_models_locate(weft_models *models) {
  *models = (weft_models){0};
  WEFT_TRY(choose_folder(models));
  char host[256] = "";
  (void)gethostname(host, sizeof host - 1);
  host[strcspn(host, ".")] = '\0';
  const char *alias = getenv("STARPU_HOSTNAME");
  char path[PATH_MAX + 512];
  (void)snprintf(path, sizeof path, "%s/bus/%s.platform.v4.xml", models->folder,
                 alias ? alias : host); /* written last */
  models->calibrated = access(path, R_OK) == 0;
  return WEFT_OK;
}
