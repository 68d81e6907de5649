/* The arithmetic of polynomial smoothers. Memory bounds it, so floats are widened and one body serves both types. */
#ifndef WEFT_CODELETS_SMOOTHER_BODY_H
#define WEFT_CODELETS_SMOOTHER_BODY_H

#include "codelets/common/pointwise_body.h"
#include "codelets/smoother/codelets.h"

#include <math.h>
#include <string.h>

#ifdef __CUDACC__
typedef int64_t smoother_bits;
WEFT_INLINE weft_simd smoother_widen(const float *from, int) { return *from; }
WEFT_INLINE void smoother_narrow(float *to, int, weft_simd x) { *to = (float)x; }
#else
typedef weft_mask smoother_bits;
typedef float smoother_floats __attribute__((vector_size(4 * WEFT_WIDTH)));

WEFT_INLINE weft_simd smoother_widen(const float *from, int count) {
  smoother_floats x = {0};
  memcpy(&x, from, sizeof *from * count); // NOLINT(clang-analyzer-core.NonNullParamChecker): a listed operand
#if WEFT_WIDTH == 8
  return _mm512_cvtps_pd(x);
#elif WEFT_WIDTH == 4
  return _mm256_cvtps_pd(x);
#else
  return (weft_simd){x[0], x[1]};
#endif
}

WEFT_INLINE void smoother_narrow(float *to, int count, weft_simd x) {
#if WEFT_WIDTH == 8
  const smoother_floats narrow = _mm512_cvtpd_ps(x);
#elif WEFT_WIDTH == 4
  const smoother_floats narrow = _mm256_cvtpd_ps(x);
#else
  const smoother_floats narrow = {(float)x[0], (float)x[1]};
#endif
  memcpy(to, &narrow, sizeof *to * count);
}
#endif

WEFT_INLINE bool smoother_has(const weft_operands *o, int bit) { return (o->arguments.variant & bit) != 0; }

WEFT_INLINE weft_simd smoother_read(const weft_operands *o, bool single, int operand, weft_span at) {
  return single ? smoother_widen((const float *)o->data[operand] + at.offset, at.count) : weft_get(o, operand, at);
}

WEFT_INLINE void smoother_write(const weft_operands *o, bool single, int operand, weft_span at, weft_simd value) {
  if (single)
    smoother_narrow((float *)o->data[operand] + at.offset, at.count, value);
  else
    weft_put(o, operand, at, value);
}

/* In [-1, 1), by the mixing function of SplitMix64. */
WEFT_INLINE double smoother_noise(uint64_t index) {
  uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
  return (double)(bits >> 40) / (1 << 23) - 1;
}

WEFT_INLINE void smoother_prepare(const weft_operands *o, weft_span at, weft_terms *terms) {
  (void)terms;
  const bool single = smoother_has(o, WEFT_SMOOTHER_SINGLE);
  const weft_simd inverse = 1 / smoother_read(o, single, 0, at);
  double lanes[WEFT_WIDTH];
  weft_store(lanes, inverse);
  for (int lane = 0; lane < WEFT_WIDTH; lane++) lanes[lane] = smoother_noise(at.offset + lane) * sqrt(lanes[lane]);
  smoother_write(o, single, 1, at, inverse);
  smoother_write(o, single, 2, at, weft_load(lanes));
}

/* `single` is a constant, so that a GPU has all the loads in flight at once. */
WEFT_INLINE void smoother_step(const weft_operands *o, bool single, weft_span at) {
  const weft_simd factor = o->arguments.b * smoother_read(o, single, 1, at), rhs = smoother_read(o, single, 2, at);
  if (!smoother_has(o, WEFT_SMOOTHER_HAS_X)) {
    smoother_write(o, single, 0, at, factor * rhs);
    return;
  }
  const weft_simd x = smoother_read(o, single, 3, at), image = smoother_read(o, single, 4, at);
  const weft_simd change = smoother_has(o, WEFT_SMOOTHER_HAS_PREVIOUS) ? x - smoother_read(o, single, 0, at) : x;
  smoother_write(o, single, 0, at,
                 weft_multiply_add(factor, rhs - image, weft_multiply_add(weft_splat(o->arguments.a), change, x)));
}

WEFT_INLINE void smoother_step_floats(const weft_operands *o, weft_span at, weft_terms *terms) {
  (void)terms;
  smoother_step(o, true, at);
}

WEFT_INLINE void smoother_step_doubles(const weft_operands *o, weft_span at, weft_terms *terms) {
  (void)terms;
  smoother_step(o, false, at);
}

static inline bool smoother_is_single(const void *arguments) {
  return (((const weft_pointwise_arguments *)arguments)->variant & WEFT_SMOOTHER_SINGLE) != 0;
}

WEFT_INLINE void smoother_lanczos(const weft_operands *o, weft_span at, weft_terms *terms) {
  (void)terms;
  const bool single = smoother_has(o, WEFT_SMOOTHER_SINGLE);
  smoother_write(o, single, 0, at,
                 smoother_read(o, single, 1, at) * smoother_read(o, single, 3, at) -
                     o->arguments.a * smoother_read(o, single, 2, at) -
                     o->arguments.b * smoother_read(o, single, 0, at));
}

WEFT_INLINE void smoother_moments(const weft_operands *o, weft_span at, weft_terms *terms) {
  const bool single = smoother_has(o, WEFT_SMOOTHER_SINGLE);
  const weft_simd x = smoother_read(o, single, 1, at);
  terms->of[0] = x * smoother_read(o, single, 2, at);
  terms->of[1] = x * x / smoother_read(o, single, 0, at);
}

/* Halves the exponent of each column's square, or halves and negates it. */
WEFT_INLINE weft_simd smoother_scale(const weft_operands *o, weft_span at, bool inverse) {
  weft_simd scale = weft_get_columns(o->data[2], at);
  smoother_bits bits;
  memcpy(&bits, &scale, sizeof bits);
  bits = bits >> 53 & 0x3ff;
  bits = (inverse ? 0x5fe - bits : 0x200 + bits) << 52;
  memcpy(&scale, &bits, sizeof bits);
  return scale;
}

WEFT_INLINE void smoother_enter(const weft_operands *o, weft_span at, weft_terms *terms) {
  (void)terms;
  smoother_write(o, smoother_has(o, WEFT_SMOOTHER_SINGLE), 1, at, weft_get(o, 0, at) * smoother_scale(o, at, true));
}

WEFT_INLINE void smoother_leave(const weft_operands *o, weft_span at, weft_terms *terms) {
  (void)terms;
  weft_put(o, 0, at, smoother_read(o, smoother_has(o, WEFT_SMOOTHER_SINGLE), 1, at) * smoother_scale(o, at, false));
}

#endif
