/* Where a run writes. Rank 0 makes the folder, and never touches an earlier run's files unasked. */
#include "apps/weft/run.h"

#include <dirent.h>
#include <errno.h>
#include <regex.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static weft_status cannot(const char *verb, const char *path) {
  return WEFT_FAIL(WEFT_ERROR_OUTPUT, "cannot %s %s: %s", verb, path, strerror(errno));
}

/* CASE-run1, CASE-run2 and so on. mkdir() fails if the name is taken, so runs that start together get different ones.
 */
static weft_status make_numbered(const char *case_path, char folder[PATH_MAX]) {
  const char *name = basename(case_path), *dot = strrchr(name, '.');
  const int length = (int)(dot && dot != name ? (size_t)(dot - name) : strlen(name));
  for (int number = 1;; number++) {
    snprintf(folder, PATH_MAX, "%.*s-run%d", length, name, number);
    if (mkdir(folder, 0777) == 0) return WEFT_OK;
    if (errno != EEXIST) return cannot("make the folder", folder);
  }
}

static weft_status clear(DIR *listing, const char *folder, const regex_t *own_files, bool overwrite) {
  for (const struct dirent *entry; (entry = readdir(listing));) {
    if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0) continue;
    WEFT_CHECK(overwrite, WEFT_ERROR_ARGUMENT,
               "%s is not empty; name another folder, or add --overwrite to replace an earlier run in it", folder);
    if (regexec(own_files, entry->d_name, 0, NULL, 0) == 0 && unlinkat(dirfd(listing), entry->d_name, 0) != 0)
      return cannot("remove an earlier run's files from", folder);
  }
  return WEFT_OK;
}

static weft_status make_named(const char *wanted, bool overwrite, char folder[PATH_MAX]) {
  WEFT_CHECK(*wanted && strlen(wanted) < PATH_MAX - 64, WEFT_ERROR_ARGUMENT, "--output needs the path of a folder");
  snprintf(folder, PATH_MAX, "%s", wanted);
  WEFT_TRY(weft_folder_make(folder));
  regex_t own_files;
  const char *pattern =
      "^(history\\.csv|temperature\\.png|" FIELDS_NAME "(\\.pvd|-[0-9]+\\.pvtu|-[0-9]+-[0-9]+\\.vtu))$";
  WEFT_CHECK(regcomp(&own_files, pattern, REG_EXTENDED | REG_NOSUB) == 0, WEFT_ERROR_MEMORY, "out of memory");
  DIR *listing = opendir(folder);
  const weft_status status =
      listing ? clear(listing, folder, &own_files, overwrite) : cannot("open the folder", folder);
  if (listing) closedir(listing);
  regfree(&own_files);
  return status;
}

weft_status claim_folder(weft_context *context, const char *case_path, const char *wanted, bool overwrite,
                         char folder[PATH_MAX]) {
  weft_status status = WEFT_OK;
  if (weft_rank(context) == 0)
    status = wanted ? make_named(wanted, overwrite, folder) : make_numbered(case_path, folder);
  WEFT_TRY(weft_agree(context, status));
  MPI_Bcast(folder, PATH_MAX, MPI_CHAR, 0, weft_comm(context));
  return WEFT_OK;
}
