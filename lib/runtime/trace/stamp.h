/* The kernel that notes a GPU's clock. */
#ifndef WEFT_RUNTIME_TRACE_STAMP_H
#define WEFT_RUNTIME_TRACE_STAMP_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { WEFT_STAMP_CAPACITY = 1 << 21 };

typedef struct {
  int64_t time; /* in nanoseconds */
  uint16_t name, phase;
} weft_stamp;

typedef struct {
  uint64_t count; /* those beyond the capacity are lost */
  weft_stamp stamps[WEFT_STAMP_CAPACITY];
} weft_stamp_log;

/* `log` is in device memory. Its stamps must run one after another. */
struct CUstream_st;
void weft_stamp_launch(struct CUstream_st *stream, weft_stamp_log *log, uint16_t name, uint16_t phase);

#ifdef __cplusplus
}
#endif

#endif
