/* The folder for StarPU's performance models. */
#include "lib/runtime/models.h"

#include <weft/folder.h>

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STARPU_PATH_LIMIT = 150 }; /* it adds file names to the folder in buffers of 256 bytes */

/* Of one of this host's files, or -1 if it is not there. */
static off_t bus_file_size(const char *folder, const char *ending) {
  char host[256] = "";
  (void)gethostname(host, sizeof host - 1);
  host[strcspn(host, ".")] = '\0';
  const char *alias = getenv("STARPU_HOSTNAME");
  char path[PATH_MAX + 512];
  (void)snprintf(path, sizeof path, "%s/bus/%s.%s", folder, alias ? alias : host, ending);
  struct stat status;
  return stat(path, &status) == 0 ? status.st_size : -1;
}

static bool is_damaged(const char *folder) {
  return bus_file_size(folder, "config") == 0 || bus_file_size(folder, "affinity") == 0;
}

static bool is_calibrated(const char *folder) {
  return !is_damaged(folder) && bus_file_size(folder, "platform.v4.xml") >= 0; /* written last */
}

/* On a full disk or over a quota, StarPU leaves empty files and then aborts on them. */
static bool has_room(const char *folder) {
  char path[STARPU_PATH_LIMIT + 16], bytes[1 << 15] = "";
  (void)snprintf(path, sizeof path, "%.*s/room-XXXXXX", STARPU_PATH_LIMIT, folder);
  const int file = mkostemp(path, O_CLOEXEC);
  if (file < 0) return false;
  const bool written = write(file, bytes, sizeof bytes) == sizeof bytes, closed = close(file) == 0;
  (void)unlink(path);
  return written && closed;
}

static bool usable(const char *folder) {
  return strlen(folder) <= STARPU_PATH_LIMIT && weft_folder_make(folder) == WEFT_OK &&
         access(folder, W_OK | X_OK) == 0 && (is_calibrated(folder) || has_room(folder));
}

static weft_status choose_folder(weft_models *models) {
  const char *chosen = getenv("STARPU_PERF_MODEL_DIR");
  if (chosen) {
    (void)snprintf(models->folder, sizeof models->folder, "%s", chosen);
    WEFT_CHECK(usable(chosen), WEFT_ERROR_OUTPUT,
               "STARPU_PERF_MODEL_DIR is \"%s\": StarPU needs a writable folder with some room, and a path of at most "
               "%d bytes",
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
  models->calibrated = is_calibrated(models->folder);
  models->damaged = is_damaged(models->folder);
  return WEFT_OK;
}
