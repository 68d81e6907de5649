/* Decimal digits, eight at a time where a text is known to go on. */
#ifndef WEFT_IO_DIGITS_H
#define WEFT_IO_DIGITS_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

/* Of eight digits, one in each byte and the first in the lowest. Pairs are joined, then fours, and then all. */
static inline uint64_t weft_digits_value(uint64_t bytes) {
  bytes = (bytes * (1 + (10 << 8)) >> 8 & 0x00ff00ff00ff00ff) * (1 + (100 << 16)) >> 16 & 0x0000ffff0000ffff;
  return bytes * (1 + (10000ULL << 32)) >> 32;
}

/* Appends the digits at `at` to `*number`, which wraps around if there are too many, and returns what follows them.
 * Something does, and all bytes before `readable` may be read. */
static inline const char *weft_digits_read(const char *at, const char *readable, uint64_t *number) {
  static const uint32_t powers[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000};
  uint64_t sum = *number, bytes = 0;
  for (; readable - at >= 8; at += 8) {
    memcpy(&bytes, at, 8);
    bytes = le64toh(bytes) ^ 0x3030303030303030;
    const uint64_t others = (bytes | (bytes + 0x7676767676767676)) & 0x8080808080808080;
    if (others) {
      const unsigned count = (unsigned)__builtin_ctzll(others) / 8;
      *number = sum * powers[count] + weft_digits_value(bytes << 8 << (56 - 8 * count));
      return at + count;
    }
    sum = sum * 100000000 + weft_digits_value(bytes);
  }
  for (; *at >= '0' && *at <= '9'; at++) sum = 10 * sum + (uint64_t)(*at - '0');
  *number = sum;
  return at;
}

/* weft_number_read(), which may look at all bytes before `readable`. */
const char *weft_number_read_ahead(const char *text, const char *readable, double *value);

#endif
