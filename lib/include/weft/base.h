/* Index types, statuses and error messages: what every other header needs. */
#ifndef WEFT_BASE_H
#define WEFT_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Declarations between these two have C linkage and are all that the shared library exports. */
#ifdef __cplusplus
#define WEFT_BEGIN_API _Pragma("GCC visibility push(default)") extern "C" {
#define WEFT_END_API                                                                                                   \
  _Pragma("GCC visibility pop")                                                                                        \
  }
#else
#define WEFT_BEGIN_API _Pragma("GCC visibility push(default)")
#define WEFT_END_API _Pragma("GCC visibility pop")
#endif

WEFT_BEGIN_API

typedef int64_t weft_global; /**< An index or a count over all ranks. */
typedef int32_t weft_local;  /**< An index or a count within one part. */

typedef enum { WEFT_DOUBLE = 0, WEFT_FLOAT, WEFT_COMPLEX_DOUBLE, WEFT_COMPLEX_FLOAT, WEFT_INT32, WEFT_INT64 } weft_type;

/** Integers wrap around; complex numbers have only a sum; a NaN is never lost. */
typedef enum { WEFT_SUM = 0, WEFT_MIN, WEFT_MAX } weft_reduction;

typedef enum { WEFT_READ = 1, WEFT_WRITE = 2, WEFT_READ_WRITE = 3 } weft_access;

typedef enum {
  WEFT_OK = 0,
  WEFT_ERROR_ARGUMENT,    /**< A call was given a value that it cannot take. */
  WEFT_ERROR_INPUT,       /**< A file to be read is missing or wrong. */
  WEFT_ERROR_UNSUPPORTED, /**< A valid request that this build or this machine cannot serve. */
  WEFT_ERROR_MEMORY,      /**< Memory ran out. */
  WEFT_ERROR_OUTPUT,      /**< A file could not be written. */
  WEFT_ERROR_NUMERICAL,   /**< A solver or an integrator failed. */
  WEFT_ERROR_RUNTIME      /**< MPI, StarPU, hwloc or CUDA failed. */
} weft_status;

/** The message of the calling thread's last error. Valid until that thread's next error. */
const char *weft_error_message(void);

/** Sets the calling thread's message, as printf would. The arguments may include weft_error_message(). */
void weft_error_set(const char *format, ...) __attribute__((format(printf, 1, 2)));

/** Words an error and yields its status: `return WEFT_FAIL(WEFT_ERROR_INPUT, "no %s", name);` */
#define WEFT_FAIL(status, ...) (weft_error_set(__VA_ARGS__), (status))

/** Returns `status` from the calling function, with a message, unless `condition` holds. */
#define WEFT_CHECK(condition, status, ...)                                                                             \
  do {                                                                                                                 \
    if (!(condition)) return WEFT_FAIL(status, __VA_ARGS__);                                                           \
  } while (0)

/** Passes on the status of a call that failed. */
#define WEFT_TRY(call)                                                                                                 \
  do {                                                                                                                 \
    const weft_status weft_tried_ = (call);                                                                            \
    if (weft_tried_ != WEFT_OK) return weft_tried_;                                                                    \
  } while (0)

WEFT_END_API
#endif
