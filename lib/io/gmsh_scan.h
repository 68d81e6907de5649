/* The numbers and sections of a Gmsh file, as text or binary. */
#ifndef WEFT_IO_GMSH_SCAN_H
#define WEFT_IO_GMSH_SCAN_H

#include <weft/base.h>

/* The first error sticks, and from then on everything reads as zero. So loops check `status`, and each number need not.
 */
typedef struct {
  const char *path;
  const char *start, *at, *end; /* a zero follows the end */
  char section[64];
  bool binary; /* how numbers are read for now */
  bool has_binary;
  weft_status status;
} weft_gmsh_scanner;

/* Sets the error, with the file and the line, or the byte in a binary file. */
void weft_gmsh_fail(weft_gmsh_scanner *s, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Enters the next section, if there is one. */
bool weft_gmsh_enter(weft_gmsh_scanner *s);

/* Leaves it, which must be at its end unless `skip`. */
void weft_gmsh_leave(weft_gmsh_scanner *s, bool skip);

/* Passes the end of a line of text, where binary numbers begin. */
void weft_gmsh_end_line(weft_gmsh_scanner *s);

/* An integer from `least` to `most`, which takes 4 or 8 `bytes` in binary. */
int64_t weft_gmsh_integer(weft_gmsh_scanner *s, int bytes, int64_t least, int64_t most, const char *what);

/* The number of items that follow, each of `numbers` numbers or more: no more than the rest of the file can hold. */
size_t weft_gmsh_count(weft_gmsh_scanner *s, int bytes, int numbers, const char *what);

double weft_gmsh_real(weft_gmsh_scanner *s);

/* The text between the first and last quotes of the line, and its length. */
const char *weft_gmsh_quoted(weft_gmsh_scanner *s, size_t *length);

#endif
