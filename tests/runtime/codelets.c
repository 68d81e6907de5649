/* Every codelet of the library has a CUDA function, and CPU functions that use their instruction set's vectors. */
#include "codelets/common/codelet.h"
#include "tests/support/test.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

START_TEST(every_codelet_has_all_its_functions)
{
  int count = 0;
  weft_codelet *const *codelets = weft_codelet_list(&count);
  ck_assert_int_gt(count, 20);
  for (int i = 0; i < count; i++) {
    const weft_codelet *c = codelets[i];
    ck_assert_msg(c->cpu[WEFT_ISA_BASELINE] && c->starpu.cpu_funcs[0], "%s has no CPU function", c->starpu.name);
#ifdef WEFT_HAVE_CUDA
    ck_assert_msg(c->starpu.cuda_funcs[0], "%s has no CUDA function", c->starpu.name);
#endif
    for (int j = 0; j < i; j++) ck_assert_str_ne(c->starpu.name, codelets[j]->starpu.name);
  }
}
END_TEST

#ifdef WEFT_HAVE_X86

typedef struct {
  char name[128];
  unsigned long start;
  int widest;        /* bits of the widest vector register that it names */
  size_t first_line; /* of its calls and other references, in `references` */
} function;

enum { MOST_FUNCTIONS = 1 << 15, MOST_REFERENCES = 1 << 21 };
static function functions[MOST_FUNCTIONS + 1];
static unsigned long references[MOST_REFERENCES];
static size_t function_count;

static void read_instruction(const char *line, size_t *reference_count) {
  function *current = &functions[function_count - 1];
  const int bits = strstr(line, "%zmm") ? 512 : strstr(line, "%ymm") ? 256 : 0;
  if (bits > current->widest) current->widest = bits;
  const char *target = strchr(line, '<');
  if (!target || strchr(target, '+')) return;
  for (target--; target[-1] != ' ';) target--;
  ck_assert_uint_lt(*reference_count, MOST_REFERENCES);
  references[(*reference_count)++] = strtoul(target, NULL, 16);
}

static void disassemble_this_program(void) {
  char command[128];
  (void)snprintf(command, sizeof command, "objdump -d --no-show-raw-insn /proc/%d/exe", getpid());
  FILE *listing = popen(command, "r"); // NOLINT(cert-env33-c): a fixed command
  ck_assert_ptr_nonnull(listing);
  size_t reference_count = 0;
  for (char line[1024]; fgets(line, sizeof line, listing);) {
    function next = {.start = strtoul(line, NULL, 16), .first_line = reference_count};
    if (line[0] != ' ' && sscanf(line, "%*s <%127[^>]>:", next.name) == 1) {
      ck_assert_uint_lt(function_count, MOST_FUNCTIONS);
      functions[function_count++] = next;
    } else if (function_count > 0) {
      read_instruction(line, &reference_count);
    }
  }
  functions[function_count].first_line = reference_count;
  if (pclose(listing) != 0) test_skip("objdump is missing");
}

static int compare_start(const void *start, const void *item) {
  const unsigned long a = *(const unsigned long *)start;
  const unsigned long b = ((const function *)item)->start;
  return (a > b) - (a < b);
}

/* Within the function, or one that it refers to. */
static bool reaches_vectors(const function *f, int bits, int depth) {
  if (f->widest >= bits) return true;
  for (size_t r = f->first_line; depth > 0 && r < f[1].first_line; r++) {
    const function *callee = bsearch(&references[r], functions, function_count, sizeof *functions, compare_start);
    if (callee && reaches_vectors(callee, bits, depth - 1)) return true;
  }
  return false;
}

static void assert_vectorised(const char *entry) {
  for (int bits = 256; bits <= 512; bits *= 2) {
    char name[128];
    (void)snprintf(name, sizeof name, "weft_%s_cpu_%s", entry, bits == 256 ? "avx2" : "avx512");
    const function *f = functions;
    while (f < functions + function_count && strcmp(f->name, name) != 0) f++;
    ck_assert_msg(reaches_vectors(f, bits, f < functions + function_count ? 3 : 0), "%s uses no %d-bit vectors", name,
                  bits);
  }
}

/* form_cells is handed its kernel as a pointer, which no listing can follow, so each of its kernels stands for it. */
START_TEST(every_cpu_function_is_vectorised)
{
  static const char *const form_kernels[] = {"helmholtz", "helmholtz_single", "transport", "transport_single"};
  disassemble_this_program();
  int count = 0;
  weft_codelet *const *codelets = weft_codelet_list(&count);
  for (int i = 0; i < count; i++) {
    if (strcmp(codelets[i]->starpu.name, "form_cells") == 0)
      for (size_t k = 0; k < sizeof form_kernels / sizeof *form_kernels; k++) assert_vectorised(form_kernels[k]);
    else if (codelets[i]->role == WEFT_COMPUTES)
      assert_vectorised(codelets[i]->starpu.name);
  }
}
END_TEST

#endif

Suite *test_suite(void) {
  Suite *suite = suite_create("codelets");
  TCase *tests = tcase_create("codelets");
  tcase_add_test(tests, every_codelet_has_all_its_functions);
#ifdef WEFT_HAVE_X86
  tcase_add_test(tests, every_cpu_function_is_vectorised);
#endif
  suite_add_tcase(suite, tests);
  return suite;
}
