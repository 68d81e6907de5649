/* Memory that the other ranks of a node can map, through /proc. */
#include "lib/comm/shared.h"

#include "lib/runtime/context.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

static char *map(size_t bytes, int file) {
  void *memory =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, file, 0);
  return memory == MAP_FAILED ? NULL : memory; // NOLINT(performance-no-int-to-ptr): the system's constant
}

weft_status weft_shared_create(const weft_context *context, size_t bytes, weft_shared *region) {
  *region = (weft_shared){.key = {.process = getpid(), .bytes = bytes ? bytes : 1}};
  /* Unlike a file, private memory is refused at once if the system could never provide it. */
  char *private = map(region->key.bytes, -1);
  WEFT_CHECK(private, WEFT_ERROR_MEMORY, "out of memory for %zu bytes", bytes);
  const int file = context->node >= 0 ? memfd_create("weft", MFD_CLOEXEC) : -1;
  struct stat status = {0};
  if (file >= 0 && file < sysconf(_SC_OPEN_MAX) / 2 && ftruncate(file, (off_t)region->key.bytes) == 0 &&
      fstat(file, &status) == 0)
    region->memory = map(region->key.bytes, file);
  if (!region->memory) {
    if (file >= 0) close(file);
    region->memory = private;
    if (bytes >= WEFT_HUGE_BUFFER) (void)madvise(private, bytes, MADV_HUGEPAGE);
    return WEFT_OK;
  }
  munmap(private, region->key.bytes);
  region->key.file = file;
  region->key.device = status.st_dev;
  region->key.inode = status.st_ino;
  region->open = true;
  return WEFT_OK;
}

bool weft_shared_map(const weft_shared_key *key, weft_shared *region) {
  char path[64];
  (void)snprintf(path, sizeof path, "/proc/%d/fd/%d", key->process, key->file);
  /* In another container the process number means something else. */
  struct stat status = {0};
  if (stat(path, &status) != 0 || status.st_dev != key->device || status.st_ino != key->inode) return false;
  const int file = open(path, O_RDWR | O_CLOEXEC);
  if (file < 0) return false;
  *region = (weft_shared){.memory = map(key->bytes, file), .key = *key};
  close(file);
  return region->memory;
}

/* What is too much to stay in a core's caches is written past them, which saves reading it first. */
void weft_shared_copy(char *to, const char *from, size_t bytes, size_t total) {
  size_t done = 0;
#ifdef __SSE2__
  if (total >= 8 << 20 && bytes >= 4096) {
    done = -(uintptr_t)to % 64;
    memcpy(to, from, done);
    for (; done + 64 <= bytes; done += 64)
      for (size_t i = done; i < done + 64; i += 16)
        _mm_stream_si128((__m128i *)(to + i), _mm_loadu_si128((const __m128i *)(from + i)));
    _mm_sfence();
  }
#else
  (void)total;
#endif
  memcpy(to + done, from + done, bytes - done);
}

void weft_shared_close(weft_shared *region) {
  if (region->open) close(region->key.file);
  region->open = false;
}

void weft_shared_destroy(weft_shared *region) {
  weft_shared_close(region);
  if (region->memory) munmap(region->memory, region->key.bytes);
  region->memory = NULL;
}
