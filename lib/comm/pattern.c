/* Finds a datatype's runs by having MPI pack an item whose bytes hold their own addresses, one digit in base 256 at a
 * time. That serves every way of making a type. */
#include "lib/comm/pattern.h"

#include "codelets/collective/codelets.h"
#include "lib/runtime/pool.h"

#include <limits.h>
#include <string.h>

weft_status weft_pattern_measure(MPI_Datatype type, weft_pattern *pattern) {
  WEFT_CHECK(type != MPI_DATATYPE_NULL && type != (MPI_Datatype)0, WEFT_ERROR_ARGUMENT,
             "an all-to-all's datatype is not set");
  MPI_Count size = 0, bound = 0, extent = 0, low = 0, span = 0;
  MPI_Type_size_x(type, &size);
  MPI_Type_get_extent_x(type, &bound, &extent);
  MPI_Type_get_true_extent_x(type, &low, &span);
  WEFT_CHECK(size <= INT_MAX, WEFT_ERROR_UNSUPPORTED,
             "one item of a datatype has %lld bytes, over 2 GiB: use more, smaller items", (long long)size);
  *pattern = (weft_pattern){.size = size, .extent = extent, .low = size ? low : 0, .high = size ? low + span : 0};
  return WEFT_OK;
}

typedef struct {
  int count;
  unsigned char *of[8]; /* for each packed byte, a digit of its address */
} digits;

static int64_t address_of(const digits *d, int64_t byte) {
  int64_t address = 0;
  for (int k = 0; k < d->count; k++) address |= (int64_t)d->of[k][byte] << 8 * k;
  return address;
}

static weft_status pack_digits(weft_pool *pool, MPI_Datatype type, const weft_pattern *pattern, digits *d) {
  const int64_t span = pattern->high - pattern->low;
  unsigned char *item = NULL;
  WEFT_NEW(pool, item, span);
  for (int64_t place = 1; place < span; place *= 256) {
    for (int64_t i = 0; place == 1 && i < span; i++) item[i] = (unsigned char)i;
    for (int64_t i = 0; place > 1 && i < span; i += place)
      memset(item + i, (unsigned char)(i / place), (size_t)(span - i < place ? span - i : place));
    WEFT_NEW(pool, d->of[d->count], pattern->size);
    int position = 0;
    WEFT_CHECK(MPI_Pack(item - pattern->low, 1, type, d->of[d->count++], (int)pattern->size, &position,
                        MPI_COMM_SELF) == MPI_SUCCESS &&
                   position == pattern->size,
               WEFT_ERROR_ARGUMENT, "MPI cannot pack the datatype as plain bytes");
  }
  return WEFT_OK;
}

/* Counts the runs, and writes them unless `runs` is NULL. */
static int64_t list_runs(const digits *d, weft_pattern *pattern, weft_copy_run *runs) {
  int64_t count = 0;
  int64_t next = -1;
  for (int64_t byte = 0; byte < pattern->size; byte++, next++) {
    const int64_t address = address_of(d, byte);
    if (address == next) continue;
    next = address;
    if (runs) runs[count] = (weft_copy_run){pattern->low + address, byte};
    pattern->bits |= (uint64_t)(pattern->low + address) | (uint64_t)byte;
    count++;
  }
  if (runs) runs[count].packed = pattern->size;
  return count;
}

static weft_status trace(weft_context *context, weft_pool *pool, MPI_Datatype type, weft_pattern *pattern) {
  digits d = {0};
  WEFT_TRY(pack_digits(pool, type, pattern, &d));
  const int64_t count = list_runs(&d, pattern, NULL);
  if (count == 0 || (count == 1 && pattern->extent == pattern->size)) return WEFT_OK;
  pattern->run_count = count;
  pattern->bits |= (uint64_t)pattern->size | (uint64_t)pattern->extent;
  WEFT_TRY(weft_buffer_create(context, WEFT_BUFFER_CONSTANT, (size_t)count + 1, sizeof(weft_copy_run), &pattern->runs));
  list_runs(&d, pattern, pattern->runs.host);
  return WEFT_OK;
}

weft_status weft_pattern_trace(weft_context *context, MPI_Datatype type, weft_pattern *pattern) {
  weft_pool pool = {0};
  const weft_status status = trace(context, &pool, type, pattern);
  weft_pool_free(&pool);
  return status;
}
