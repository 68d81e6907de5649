/* Between decimal text and doubles. Large files spend most of their time here, so a long double does the scaling
 * wherever its extra bits settle the rounding; the C library does the few cases where they do not. */
#include "lib/io/digits.h"

#include "lib/runtime/plain.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weft/number.h>

enum { HAS_EXTRA_BITS = LDBL_MANT_DIG >= 64 && LDBL_MAX_EXP > DBL_MAX_EXP, MOST_POWER = 255, MOST_DIGITS = 19 };

/* Twice the relative error of scale(), which rounds at most three times, and of one more product. */
#define DOUBT 0x1p-61L

/* digits 10^power */
static long double scale(long double digits, int power) {
  static const long double ones[] = {1e0L, 1e1L, 1e2L,  1e3L,  1e4L,  1e5L,  1e6L,  1e7L,
                                     1e8L, 1e9L, 1e10L, 1e11L, 1e12L, 1e13L, 1e14L, 1e15L};
  static const long double sixteens[] = {1e0L,   1e16L,  1e32L,  1e48L,  1e64L,  1e80L,  1e96L,  1e112L,
                                         1e128L, 1e144L, 1e160L, 1e176L, 1e192L, 1e208L, 1e224L, 1e240L};
  const long double factor = ones[abs(power) % 16] * sixteens[abs(power) / 16];
  return power < 0 ? digits / factor : digits * factor;
}

/* An `e` without digits is no part of the number. */
static const char *read_exponent(const char *at, ptrdiff_t *power) {
  if (*at != 'e' && *at != 'E') return at;
  const char *first = at + 1 + (at[1] == '-' || at[1] == '+');
  uint64_t size = 0;
  const char *end = weft_digits_read(first, first, &size);
  if (end - first > 4) size = INT32_MAX;
  *power += at[1] == '-' ? -(ptrdiff_t)size : (ptrdiff_t)size;
  return end > first ? end : at;
}

const char *weft_number_read_ahead(const char *text, const char *readable, double *value) {
  const char *first = text + ((*text == '-') | (*text == '+'));
  uint64_t digits = 0;
  const char *point = weft_digits_read(first, first, &digits),
             *at = *point == '.' ? weft_digits_read(point + 1, readable, &digits) : point;
  ptrdiff_t count = at - first - (*point == '.'), power = point - first - count;
  if (count == 0) return NULL;
  for (; count > MOST_DIGITS && (*first == '0' || *first == '.'); first++) count -= *first == '0';
  at = read_exponent(at, &power);
  if (HAS_EXTRA_BITS && count <= MOST_DIGITS && power >= -MOST_POWER && power <= MOST_POWER) {
    const long double size = scale((long double)digits, (int)power);
    const double below = (double)(size * (1 - DOUBT)), above = (double)(size * (1 + DOUBT));
    *value = below * (1 - 2 * (*text == '-')); /* a branch would be wrong half of the time */
    if (below == above) return at;
  }
  const locale_t before = weft_use_plain_locale();
  char *end = NULL;
  *value = strtod(text, &end);
  uselocale(before);
  return end == at && isfinite(*value) ? at : NULL;
}

const char *weft_number_read(const char *text, double *value) { return weft_number_read_ahead(text, text, value); }

/* The 17 digits of a positive `size`, and the power of ten of the first. False if they are in doubt. */
static bool find_digits(double size, uint64_t *digits, int *power) {
  if (!HAS_EXTRA_BITS || !isgreater(size, 1e-230) || !isless(size, 1e230)) return false;
  uint64_t bits = 0;
  memcpy(&bits, &size, sizeof bits);
  *power = (int)((bits >> 52) * 0.30102999566398120 + (400 - 1023 * 0.30102999566398120)) - 400; /* or one too few */
  *power += scale(size, 16 - *power) >= 1e17L;
  const long double exact = scale(size, 16 - *power);
  const long long nearest = llrintl(exact);
  *digits = (uint64_t)nearest;
  return exact * (1 - DOUBT) >= 1e16L && nearest < 1e17L && fabsl(exact - nearest) + exact * DOUBT < 0.5L;
}

/* A number below 10^8, with leading zeros. Its halves are split at once, and then their halves. */
static void spell(uint64_t number, char digits[8]) {
  uint64_t parts = number / 10000 | number % 10000 << 32, high = parts * 10486 >> 20 & 0x0000007f0000007f;
  parts = high | (parts - 100 * high) << 16;
  high = parts * 103 >> 10 & 0x000f000f000f000f;
  parts = htole64((high | (parts - 10 * high) << 8) + 0x3030303030303030);
  memcpy(digits, &parts, 8);
}

/* Puts a point after `whole` of the digits, and leaves out the zeros that end a fraction. */
static char *write_digits(char *at, const char digits[17], int whole) {
  int count = 17;
  while (digits[count - 1] == '0') count--;
  if (whole <= 0) {
    memcpy(at, "0.000", 6);
    return (char *)memcpy(at + 2 - whole, digits, 17) + count;
  }
  memcpy(at + 1, digits, 17);
  for (int i = 0; i < whole; i++) at[i] = digits[i];
  at[whole] = '.';
  return at + (count <= whole ? whole : count + 1);
}

char *weft_number_write(double value, char text[WEFT_NUMBER_SIZE]) {
  if (value == 0) return stpcpy(text, signbit(value) ? "-0" : "0");
  uint64_t rest = 0;
  int power = 0;
  if (!find_digits(fabs(value), &rest, &power)) {
    const locale_t before = weft_use_plain_locale();
    const int length = snprintf(text, WEFT_NUMBER_SIZE, "%.17g", value);
    uselocale(before);
    return text + length;
  }
  char digits[17], *at = text;
  digits[0] = (char)('0' + rest / 10000000000000000);
  spell(rest / 100000000 % 100000000, digits + 1);
  spell(rest % 100000000, digits + 9);
  *at = '-';
  at += value < 0;
  const bool fixed = power >= -4 && power < 17;
  at = write_digits(at, digits, fixed ? power + 1 : 1);
  if (!fixed) {
    at = stpcpy(at, power < 0 ? "e-" : "e+");
    if (abs(power) >= 100) *at++ = (char)('0' + abs(power) / 100);
    *at++ = (char)('0' + abs(power) / 10 % 10);
    *at++ = (char)('0' + abs(power) % 10);
  }
  *at = '\0';
  return at;
}
