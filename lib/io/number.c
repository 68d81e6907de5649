/* Between decimal text and doubles. Large files spend most of their time here, so integers do the scaling wherever
 * their extra bits settle the rounding; the C library does the few cases where they do not. */
#include "lib/io/digits.h"

#include "lib/runtime/plain.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weft/number.h>

enum { MOST_POWER = 255, MOST_DIGITS = 19 };

__extension__ typedef unsigned __int128 wide;

/* The leading bits of each power of ten. They fall short by less than 2^-115. */
static wide tens[2 * MOST_POWER + 1];

static wide normalised(wide x) {
  while (!(x >> 127)) x <<= 1;
  return x;
}

__attribute__((constructor)) static void fill_tens(void) {
  wide *one = tens + MOST_POWER;
  *one = normalised(1);
  for (int power = 0; power < MOST_POWER; power++) {
    one[power + 1] = normalised((one[power] >> 3) * 5);
    one[-power - 1] = normalised(one[-power] / 5);
  }
}

/* floor(log2(10^power)) */
static int binary_exponent(int power) { return ((power * 217706 + (1024 << 16)) >> 16) - 1024; }

/* The bits of the double nearest to digits 10^power. False if they are in doubt: `top` may be 2 too small. */
static bool round_decimal(uint64_t digits, int power, uint64_t *bits) {
  *bits = 0;
  if (digits == 0) return true;
  const int zeros = __builtin_clzll(digits);
  const uint64_t top = (uint64_t)((digits << zeros) * (tens[MOST_POWER + power] >> 64) >> 64);
  const int dropped = 10 + (int)(top >> 63);
  const uint64_t half = 1U << (dropped - 1), rest = top & (2 * half - 1);
  *bits = ((uint64_t)(1075 + dropped + binary_exponent(power) - zeros) << 52) + (top >> dropped) + (rest > half);
  return half - rest > 2;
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
  uint64_t bits = 0;
  if (count <= MOST_DIGITS && power >= -MOST_POWER && power <= MOST_POWER && round_decimal(digits, (int)power, &bits)) {
    bits |= (uint64_t)(*text == '-') << 63;
    memcpy(value, &bits, sizeof bits);
    return at;
  }
  const locale_t before = weft_use_plain_locale();
  char *end = NULL;
  *value = strtod(text, &end);
  uselocale(before);
  return end == at && isfinite(*value) ? at : NULL;
}

const char *weft_number_read(const char *text, double *value) { return weft_number_read_ahead(text, text, value); }

/* The normal double with these bits, times 10^power, with 64 bits after the point. That is from 10^15 to 10^18. */
static wide scale(uint64_t bits, int power) {
  const uint64_t leading = bits << 11 | 1ULL << 63;
  const wide ten = tens[MOST_POWER + power], top = leading * (ten >> 64) + ((wide)leading * (uint64_t)ten >> 64);
  return top >> (1085 - (int)(bits >> 52) - binary_exponent(power));
}

/* The 17 digits of a positive `size`, and the power of ten of the first. False if they are in doubt. */
static bool find_digits(double size, uint64_t *digits, int *power) {
  const uint64_t too_many = 100000000000000000, half = 1ULL << 63, doubt = 1 << 12;
  if (!isgreater(size, 1e-230) || !isless(size, 1e230)) return false;
  uint64_t bits = 0;
  memcpy(&bits, &size, sizeof bits);
  *power = ((((int)(bits >> 52) - 1023) * 78913 + (400 << 18)) >> 18) - 400; /* by log10(2); it may be 1 too small */
  wide exact = scale(bits, 16 - *power);
  if (exact >> 64 >= too_many) exact = scale(bits, 16 - ++*power);
  *digits = (uint64_t)((exact + half) >> 64);
  return *digits < too_many && half - (uint64_t)exact > doubt;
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
