/* Where a run writes. Rank 0 makes the folder, and never touches an earlier run's files unasked. */
#include "apps/weft/run.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* The files that a run writes. The third group is the number of a set of fields, and the fifth marks a draft. */
static const char own_files[] = "^(history\\.csv|temperature\\.png|checkpoint\\.h5|" FIELDS_NAME
                                "(\\.pvd|-([0-9]+)(\\.pvtu|-[0-9]+\\.vtu)))(\\.part)?$";

static weft_status cannot(const char *verb, const char *path) {
  return WEFT_FAIL(WEFT_ERROR_OUTPUT, "cannot %s %s: %s", verb, path, strerror(errno));
}

const char *folder_file(const run_folder *folder, const char *name) {
  static char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", folder->path, name);
  return path;
}

/* The lock ends with the process, however that ends. A file system without locks is used all the same. */
static weft_status lock(run_folder *folder) {
  if (folder->lock >= 0) return WEFT_OK;
  folder->lock = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder->lock < 0) return cannot("open the folder", folder->path);
  WEFT_CHECK(flock(folder->lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK, WEFT_ERROR_ARGUMENT,
             "another run is writing to %s", folder->path);
  return WEFT_OK;
}

void folder_release(run_folder *folder) {
  if (folder->lock >= 0) close(folder->lock);
}

static weft_status share(run_folder *folder, weft_status status) {
  WEFT_TRY(weft_agree(folder->context, status));
  MPI_Bcast(folder->path, sizeof folder->path, MPI_CHAR, 0, weft_comm(folder->context));
  return WEFT_OK;
}

/* CASE-run1, CASE-run2 and so on. */
static void name_numbered(run_folder *folder, const char *case_path, long number) {
  const char *name = basename(case_path), *dot = strrchr(name, '.');
  const int length = (int)(dot && dot != name ? (size_t)(dot - name) : strlen(name));
  snprintf(folder->path, sizeof folder->path, "%.*s-run%ld", length, name, number);
}

/* The highest number in use, or 0. A new run takes the next, so that the last is also the latest. */
static long last_number(run_folder *folder, const char *case_path) {
  name_numbered(folder, case_path, 0);
  const size_t stem = strlen(folder->path) - 1;
  long last = 0;
  DIR *listing = opendir(".");
  for (const struct dirent *entry; listing && (entry = readdir(listing));) {
    if (strncmp(entry->d_name, folder->path, stem) != 0) continue;
    const char *digits = entry->d_name + stem;
    const long number = strlen(digits) < 9 && !digits[strspn(digits, "0123456789")] ? strtol(digits, NULL, 10) : 0;
    if (number > last) last = number;
  }
  if (listing) closedir(listing);
  return last;
}

static weft_status find(run_folder *folder, const char *case_path, const char *wanted, int *has_checkpoint) {
  if (wanted) {
    snprintf(folder->path, sizeof folder->path, "%s", wanted);
  } else {
    const long number = last_number(folder, case_path);
    name_numbered(folder, case_path, number > 0 ? number : 1);
  }
  if (access(folder->path, F_OK) != 0) {
    WEFT_CHECK(wanted, WEFT_ERROR_ARGUMENT, "there is no %s to restart; name the run's folder with --output",
               folder->path);
    return WEFT_OK;
  }
  WEFT_TRY(lock(folder));
  *has_checkpoint = access(folder_file(folder, CHECKPOINT_FILE), F_OK) == 0;
  return WEFT_OK;
}

weft_status folder_find(run_folder *folder, const char *case_path, const char *wanted, bool *has_checkpoint) {
  int found = 0;
  WEFT_TRY(share(folder, weft_rank(folder->context) == 0 ? find(folder, case_path, wanted, &found) : WEFT_OK));
  MPI_Bcast(&found, 1, MPI_INT, 0, weft_comm(folder->context));
  *has_checkpoint = found;
  return WEFT_OK;
}

/* What a sweep of the folder removes. */
typedef struct {
  folder_use use;
  int first_set; /* of a run that goes on from a checkpoint; else -1 */
} sweep;

static weft_status sweep_file(const run_folder *folder, const regex_t *pattern, const char *name, sweep rule) {
  regmatch_t groups[6];
  const bool own = regexec(pattern, name, 6, groups, 0) == 0, draft = own && groups[5].rm_so >= 0;
  bool removed = own && rule.use == OVERWRITE;
  if (rule.first_set >= 0) {
    const bool later = own && groups[3].rm_so >= 0 && strtol(name + groups[3].rm_so, NULL, 10) >= rule.first_set;
    removed = draft || later || strcmp(name, PICTURE_FILE) == 0;
  } else if (rule.use == RESTART) {
    WEFT_CHECK(!own || draft, WEFT_ERROR_ARGUMENT, "%s holds a run, but no " CHECKPOINT_FILE " to restart it from",
               folder->path);
  } else {
    WEFT_CHECK(rule.use == OVERWRITE, WEFT_ERROR_ARGUMENT,
               "%s is not empty; name another folder, or add --restart to go on with the run in it, or --overwrite to "
               "replace it",
               folder->path);
  }
  if (removed && unlinkat(folder->lock, name, 0) != 0) return cannot("remove", folder_file(folder, name));
  return WEFT_OK;
}

static weft_status sweep_folder(const run_folder *folder, sweep rule) {
  regex_t pattern;
  WEFT_CHECK(regcomp(&pattern, own_files, REG_EXTENDED) == 0, WEFT_ERROR_MEMORY, "out of memory");
  DIR *listing = opendir(folder->path);
  weft_status status = listing ? WEFT_OK : cannot("open the folder", folder->path);
  for (const struct dirent *entry; listing && status == WEFT_OK && (entry = readdir(listing));)
    if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
      status = sweep_file(folder, &pattern, entry->d_name, rule);
  if (listing) closedir(listing);
  regfree(&pattern);
  return status;
}

/* mkdir() fails if the name is taken, so runs that start together get different ones. */
static weft_status make_numbered(run_folder *folder, const char *case_path) {
  for (long number = last_number(folder, case_path) + 1;; number++) {
    name_numbered(folder, case_path, number);
    if (mkdir(folder->path, 0777) == 0) return lock(folder);
    if (errno != EEXIST) return cannot("make the folder", folder->path);
  }
}

static weft_status claim(run_folder *folder, const char *case_path, const char *wanted, folder_use use) {
  if (!wanted && use == START_NEW) return make_numbered(folder, case_path);
  if (wanted) snprintf(folder->path, sizeof folder->path, "%s", wanted);
  WEFT_TRY(weft_folder_make(folder->path));
  WEFT_TRY(lock(folder));
  /* The checkpoint goes first: it must not outlast the files that it speaks of. */
  if (use == OVERWRITE) unlinkat(folder->lock, CHECKPOINT_FILE, 0);
  return sweep_folder(folder, (sweep){use, -1});
}

weft_status folder_claim(run_folder *folder, const char *case_path, const char *wanted, folder_use use) {
  return share(folder, weft_rank(folder->context) == 0 ? claim(folder, case_path, wanted, use) : WEFT_OK);
}

weft_status folder_rewind(run_folder *folder, int first_set) {
  return weft_agree(folder->context,
                    weft_rank(folder->context) == 0 ? sweep_folder(folder, (sweep){RESTART, first_set}) : WEFT_OK);
}
