/* Real numbers in arrays of any weft_type. A complex value is two of them. */
#ifndef WEFT_TESTS_VALUES_H
#define WEFT_TESTS_VALUES_H

#include <weft/base.h>

static inline int type_width(weft_type type) {
  return type == WEFT_COMPLEX_DOUBLE || type == WEFT_COMPLEX_FLOAT ? 2 : 1;
}
static inline bool is_double(weft_type type) { return type == WEFT_DOUBLE || type == WEFT_COMPLEX_DOUBLE; }
static inline bool is_integer(weft_type type) { return type == WEFT_INT32 || type == WEFT_INT64; }
static inline size_t real_bytes(weft_type type) { return is_double(type) || type == WEFT_INT64 ? 8 : 4; }

static inline double real_get(weft_type type, const void *array, size_t i) {
  if (is_double(type)) return ((const double *)array)[i];
  if (type == WEFT_INT32) return ((const int32_t *)array)[i];
  return type == WEFT_INT64 ? (double)((const int64_t *)array)[i] : (double)((const float *)array)[i];
}

static inline void real_set(weft_type type, void *array, size_t i, double value) {
  if (is_double(type))
    ((double *)array)[i] = value;
  else if (type == WEFT_INT32)
    ((int32_t *)array)[i] = (int32_t)value;
  else if (type == WEFT_INT64)
    ((int64_t *)array)[i] = (int64_t)value;
  else
    ((float *)array)[i] = (float)value;
}

/* `value` as the type holds it. */
static inline double real_round(weft_type type, double value) {
  if (is_integer(type)) return (double)(int64_t)value;
  return is_double(type) ? value : (double)(float)value;
}

#endif
