/* Between decimal text and doubles. Large files spend most of their time here, so a long double does the scaling
 * wherever its extra bits settle the rounding; the C library does the few cases where they do not. */
#include <weft/number.h>

#include "lib/runtime/plain.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

/* Appends to `*digits`, which wraps around if there are too many. */
static const char *read_digits(const char *at, uint64_t *digits) {
  uint64_t sum = *digits;
  for (; is_digit(*at); at++) sum = 10 * sum + (uint64_t)(*at - '0');
  *digits = sum;
  return at;
}

/* An `e` without digits is no part of the number. */
static const char *read_exponent(const char *at, ptrdiff_t *power) {
  if (*at != 'e' && *at != 'E') return at;
  const char *first = at + 1 + (at[1] == '-' || at[1] == '+');
  uint64_t size = 0;
  const char *end = read_digits(first, &size);
  if (end - first > 4) size = INT32_MAX;
  *power += at[1] == '-' ? -(ptrdiff_t)size : (ptrdiff_t)size;
  return end > first ? end : at;
}

const char *weft_number_read(const char *text, double *value) {
  const char *first = text + (*text == '-' || *text == '+');
  uint64_t digits = 0;
  const char *point = read_digits(first, &digits), *at = *point == '.' ? read_digits(point + 1, &digits) : point;
  ptrdiff_t count = at - first - (*point == '.'), power = point - first - count;
  if (count == 0) return NULL;
  for (; count > MOST_DIGITS && (*first == '0' || *first == '.'); first++) count -= *first == '0';
  at = read_exponent(at, &power);
  if (HAS_EXTRA_BITS && count <= MOST_DIGITS && power >= -MOST_POWER && power <= MOST_POWER) {
    const long double size = scale((long double)digits, (int)power);
    const double below = (double)(size * (1 - DOUBT)), above = (double)(size * (1 + DOUBT));
    *value = *text == '-' ? -below : below;
    if (below == above) return at;
  }
  const locale_t before = weft_use_plain_locale();
  char *end = NULL;
  *value = strtod(text, &end);
  uselocale(before);
  return end == at && isfinite(*value) ? at : NULL;
}

/* The 17 digits of a positive `size`, and the power of ten of the first. False if they are in doubt. */
static bool find_digits(double size, uint64_t *digits, int *power) {
  if (!HAS_EXTRA_BITS || !isgreater(size, 1e-230) || !isless(size, 1e230)) return false;
  *power = (int)floor(log10(size));
  const long double exact = scale(size, 16 - *power);
  const long long nearest = llrintl(exact);
  *digits = (uint64_t)nearest;
  return exact * (1 - DOUBT) >= 1e16L && nearest < 1e17L && fabsl(exact - nearest) + exact * DOUBT < 0.5L;
}

/* Puts a point after `whole` of the digits, and leaves out the zeros that end a fraction. */
static char *write_digits(char *at, const char digits[17], int whole) {
  int count = 17;
  while (digits[count - 1] == '0') count--;
  if (whole <= 0) return mempcpy(mempcpy(at, "0.000", (size_t)(2 - whole)), digits, (size_t)count);
  at = mempcpy(at, digits, (size_t)whole);
  if (count <= whole) return at;
  *at++ = '.';
  return mempcpy(at, digits + whole, (size_t)(count - whole));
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
  for (int i = 16; i >= 0; i--, rest /= 10) digits[i] = (char)('0' + rest % 10);
  if (value < 0) *at++ = '-';
  const bool fixed = power >= -4 && power < 17;
  at = write_digits(at, digits, fixed ? power + 1 : 1);
  if (!fixed) {
    at = stpcpy(at, power < 0 ? "e-" : "e+");
    for (int unit = abs(power) < 100 ? 10 : 100; unit > 0; unit /= 10) *at++ = (char)('0' + abs(power) / unit % 10);
  }
  *at = '\0';
  return at;
}
