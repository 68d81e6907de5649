/* Every reader takes a damaged file or refuses it with a message: seeded changes to its samples. */
#include "lib/io/text.h"
#include "tests/io/readers.h"
#include "tests/support/test.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_BYTES = 1 << 16, LONGEST_PIECE = 48 };

typedef struct {
  char bytes[MOST_BYTES];
  size_t size;
} mutant;

static size_t up_to(test_random *random, size_t most) { return (size_t)test_random_integer(random, 0, (int64_t)most); }

static void replace(mutant *m, size_t at, size_t removed, const char *added, size_t length) {
  if (removed > m->size - at) removed = m->size - at;
  memmove(m->bytes + at + length, m->bytes + at + removed, m->size - at - removed);
  memcpy(m->bytes + at, added, length);
  m->size += length - removed;
}

static void mutate(test_random *random, mutant *m) {
  static const char *const words[] = {
      "0",  "-1", "2147483648", "99999999999999999999", "1e308", "1e-320", "nan", "\r", "\n", "\"", ",", "[]",
      "{}", "*a", "\xff",       "\xef\xbb\xbf"};
  const char *word = words[up_to(random, sizeof words / sizeof *words - 1)];
  const size_t at = up_to(random, m->size - 1), from = up_to(random, m->size - 1),
               length = up_to(random, LONGEST_PIECE);
  size_t digit = at;
  while (digit + 1 < m->size && (m->bytes[digit] < '0' || m->bytes[digit] > '9')) digit++;
  char piece[LONGEST_PIECE];
  memcpy(piece, m->bytes + from, sizeof piece);
  switch (up_to(random, 6)) {
  case 0:
    m->bytes[at] = (char)(m->bytes[at] ^ 1 << up_to(random, 7));
    break;
  case 1:
    m->bytes[digit] = (char)('0' + up_to(random, 9));
    break;
  case 2:
    replace(m, digit, 1, word, strlen(word));
    break;
  case 3:
    replace(m, at, length, "", 0);
    break;
  case 4:
    replace(m, at, 0, piece, length);
    break;
  case 5:
    replace(m, at, length, piece, length);
    break;
  default:
    m->size = at;
  }
}

static void try_sample(const file_reader *reader, const char *path, int trials) {
  static mutant m;
  weft_pool pool = {0};
  char *sample = NULL;
  size_t size = 0;
  bool taken = false;
  TEST_OK(weft_text_read(NULL, path, MOST_BYTES / 2, &pool, &sample, &size));
  TEST_OK(reader_try(reader, test_context(), sample, size, &taken));
  ck_assert_msg(taken, "%s", weft_error_message());
  int refused = 0;
  for (int trial = 0; trial < trials; trial++) {
    test_random random = {(uint64_t)trial};
    memcpy(m.bytes, sample, m.size = size);
    for (int changes = 1 + trial % 3; changes > 0 && m.size > 0; changes--) mutate(&random, &m);
    ck_assert_msg(reader_try(reader, test_context(), m.bytes, m.size, &taken) == WEFT_OK, "%s, trial %d: %s", path,
                  trial, weft_error_message());
    refused += !taken;
  }
  ck_assert_msg(refused > trials / 2 && refused < trials, "%s: %d of %d were refused", path, refused, trials);
  weft_pool_free(&pool);
}

START_TEST(damage_is_taken_or_refused)
{
  for (const char *const *sample = readers[_i].samples; *sample; sample++) try_sample(&readers[_i], *sample, 400);
}
END_TEST

START_TEST(so_is_damage_to_what_gmsh_wrote)
{
  static const char *const names[] = {"fem/meshes/cube_tets_v22.msh", "fem/meshes/ring_order2_v41.msh",
                                      "fem/meshes/cube_tets_v41_binary.msh"};
  const file_reader *gmsh = readers;
  while (strcmp(gmsh->name, "gmsh") != 0) gmsh++;
  try_sample(gmsh, test_reference(names[_i]), 200);
}
END_TEST

static void set_up(void) {
  char *tree = realpath(test_source("."), NULL);
  ck_assert(tree && chdir(test_scratch(".")) == 0);
  TEST_OK(readers_prepare(test_context(), tree));
  free(tree);
}

Suite *test_suite(void) {
  Suite *suite = suite_create("damage");
  TCase *all = tcase_create("all");
  tcase_add_unchecked_fixture(all, set_up, readers_release);
  tcase_add_loop_test(all, damage_is_taken_or_refused, 0, reader_count);
  tcase_add_loop_test(all, so_is_damage_to_what_gmsh_wrote, 0, 3);
  suite_add_tcase(suite, all);
  return suite;
}
