/* CPU quotas of control groups, versions 1 and 2. */
#include "lib/runtime/quota.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The first two numbers of a file; a word such as "max" reads as 0. */
static void read_numbers(const char *folder, const char *name, long numbers[2]) {
  char path[PATH_MAX + 32];
  char line[64];
  numbers[0] = numbers[1] = 0;
  (void)snprintf(path, sizeof path, "%s/%s", folder, name);
  FILE *file = fopen(path, "re");
  if (!file) return;
  if (fgets(line, sizeof line, file)) {
    char *end = NULL;
    numbers[0] = strtol(line, &end, 10);
    numbers[1] = strtol(end, NULL, 10);
  }
  (void)fclose(file);
}

static void tighten(const char *folder, bool unified, weft_quota *quota) {
  long limit[2]; /* run time and period */
  read_numbers(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", limit);
  if (!unified) {
    long period[2];
    read_numbers(folder, "cpu.cfs_period_us", period);
    limit[1] = period[0];
  }
  struct stat status;
  if (limit[0] <= 0 || limit[1] <= 0 || stat(folder, &status) != 0) return;
  const long cores = (limit[0] + limit[1] - 1) / limit[1];
  if (cores < (quota->cores ? quota->cores : INT_MAX)) *quota = (weft_quota){(int)cores, status.st_ino};
}

static bool lists_cpu(char *controllers) {
  for (const char *name; (name = strsep(&controllers, ","));)
    if (strcmp(name, "cpu") == 0) return true;
  return false;
}

weft_quota weft_quota_read(const char *membership, const char *root) {
  weft_quota quota = {0};
  FILE *file = fopen(membership, "re");
  if (!file) return quota;
  char line[PATH_MAX];
  while (fgets(line, sizeof line, file)) { /* hierarchy:controllers:path */
    char *rest = line;
    strsep(&rest, ":");
    char *controllers = strsep(&rest, ":");
    const char *group = strsep(&rest, "\n");
    if (!group) continue;
    const bool unified = !*controllers;
    if (!unified && !lists_cpu(controllers)) continue;
    /* Every ancestor limits too, and a container may see only the root of the path. */
    char folder[PATH_MAX];
    (void)snprintf(folder, sizeof folder, "%s%s%s/", root, unified ? "" : "/cpu", group);
    for (char *slash; (slash = strrchr(folder + strlen(root), '/'));) {
      *slash = '\0';
      tighten(folder, unified, &quota);
    }
  }
  (void)fclose(file);
  return quota;
}
