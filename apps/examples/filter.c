/* Chebyshev filtering of 200 complex vectors, as eigensolvers for electronic structure do it: a polynomial in the
 * Hamiltonian damps the states above a cutoff, and a Gram matrix measures what is left. The Hamiltonian is a periodic
 * cubic lattice with a Bloch phase. The vectors are its plane waves, so the result is known.
 *
 *   mpirun -n 4 filter [SITES-ALONG-A-SIDE] */
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <weft.h>

enum { COLUMNS = 200, RANGES = 5, WIDTH = COLUMNS / RANGES, DEGREE = 12 };
static const double phase = 0.1, cutoff = -2, top = 6; /* the spectrum is within -6 and 6 */

typedef struct {
  long side;
  weft_matrix *h;
  weft_vector *blocks[2], *ranges[2][RANGES];
  weft_scalar *gram;
} filter;

static double complex turn(double angle) { return cexp(angle * (double complex)I); }
static long power(long base, int exponent) { return exponent == 0 ? 1 : base * power(base, exponent - 1); }
static double wave_number(const filter *f, int column, int d) {
  return 2 * M_PI * (double)(column / power(6, d) % 6) / (double)f->side;
}

static weft_status make_hamiltonian(weft_context *context, filter *f) {
  const long sites = power(f->side, 3), first = sites * weft_rank(context) / weft_rank_count(context);
  const long count = sites * (weft_rank(context) + 1) / weft_rank_count(context) - first;
  weft_global *starts = calloc((size_t)count + 1, sizeof *starts),
              *columns = calloc(6 * (size_t)count + 1, sizeof *columns);
  double complex *values = calloc(6 * (size_t)count + 1, sizeof *values);
  for (long e = 0; starts && columns && values && e < 6 * count; e++) {
    const long site = first + e / 6, stride = power(f->side, (int)(e % 3)), at = site / stride % f->side,
               hop = e % 6 < 3 ? 1 : -1;
    columns[e] = site + ((at + hop + f->side) % f->side - at) * stride;
    values[e] = -turn(phase * (double)hop);
    starts[e / 6 + 1] = e + 1;
  }
  const weft_status status =
      weft_matrix_create_csr(context, &(weft_csr){count, count, starts, columns, values, WEFT_COMPLEX_DOUBLE}, &f->h);
  free(starts), free(columns), free(values);
  return status;
}

static weft_status make_vectors(filter *f) {
  weft_layout *layout = weft_matrix_get_facts(f->h)->row_layout;
  for (int b = 0; b < 2; b++) {
    WEFT_TRY(weft_vector_create_typed(layout, COLUMNS, WEFT_COMPLEX_DOUBLE, &f->blocks[b]));
    for (int r = 0; r < RANGES; r++) WEFT_TRY(weft_vector_view(f->blocks[b], r * WIDTH, WIDTH, &f->ranges[b][r]));
  }
  for (int p = 0; p < weft_layout_part_count(layout); p++) {
    const weft_layout_part *part = weft_layout_get_part(layout, p);
    void *values = NULL;
    WEFT_TRY(weft_vector_acquire_any(f->blocks[0], p, WEFT_WRITE, &values, NULL));
    for (long i = 0; i < (long)part->owned_count * COLUMNS; i++) {
      double angle = 0;
      for (int d = 0; d < 3; d++)
        angle +=
            wave_number(f, (int)(i % COLUMNS), d) * (double)((part->first + i / COLUMNS) / power(f->side, d) % f->side);
      ((double complex *)values)[i] = turn(angle) / sqrt((double)power(f->side, 3));
    }
    weft_vector_release(f->blocks[0], p);
  }
  return weft_scalar_create(weft_layout_context(layout), 2 * COLUMNS * COLUMNS, &f->gram);
}

/* With t = (H - centre) / radius: T_1 = t T_0, and T_k+1 = 2 t T_k - T_k-1, which overwrites T_k-1. Nothing here waits.
 * Each range has messages of its own, so one computes while the next one's ghosts travel. */
static weft_status submit_filter(const filter *f) {
  const double centre = (top + cutoff) / 2, radius = (top - cutoff) / 2;
  for (int k = 0; k < DEGREE; k++) {
    const double a = (k == 0 ? 1 : 2) / radius;
    for (int r = 0; r < RANGES; r++) {
      weft_vector *x = f->ranges[k % 2][r], *y = f->ranges[1 - k % 2][r];
      WEFT_TRY(weft_matrix_combine(f->h, a, x, -a * centre, k == 0 ? 0 : -1, y, y));
    }
  }
  return weft_vector_gram(f->blocks[DEGREE % 2], f->blocks[DEGREE % 2], f->gram);
}

/* What the filter multiplies a plane wave by. */
static double gain(const filter *f, int column) {
  double energy = 0;
  for (int d = 0; d < 3; d++) energy -= 2 * cos(wave_number(f, column, d) + phase);
  return creal(ccos(DEGREE * cacos((2 * energy - top - cutoff) / (top - cutoff))));
}

static weft_status run(weft_context *context, filter *f) {
  WEFT_CHECK(f->side >= 6 && f->side <= 4096, WEFT_ERROR_ARGUMENT, "a side can have 6 to 4096 sites");
  WEFT_TRY(make_hamiltonian(context, f));
  WEFT_TRY(make_vectors(f));
  WEFT_TRY(submit_filter(f));
  static double complex gram[COLUMNS][COLUMNS];
  WEFT_TRY(weft_scalar_get(f->gram, (double *)gram));
  for (int i = 0; i < COLUMNS; i++)
    for (int j = 0; j < COLUMNS; j++)
      WEFT_CHECK(cabs(gram[i][j] - (i == j) * gain(f, i) * gain(f, j)) < 1e-11 * gain(f, 0) * gain(f, 0),
                 WEFT_ERROR_NUMERICAL, "element (%d, %d) of the Gram matrix is wrong", i, j);
  if (weft_rank(context) == 0)
    printf("filtered %d vectors of %ld sites: the first grew by %.4g\n", COLUMNS, power(f->side, 3),
           sqrt(creal(gram[0][0])));
  return WEFT_OK;
}

int main(int argc, char **argv) {
  weft_context *context = NULL;
  filter f = {.side = argc > 1 ? strtol(argv[1], NULL, 10) : 20};
  weft_status status = weft_init(MPI_COMM_WORLD, NULL, &context);
  if (status == WEFT_OK) status = run(context, &f);
  if (status != WEFT_OK) fprintf(stderr, "filter: %s\n", weft_error_message());
  weft_scalar_destroy(f.gram);
  for (int b = 0; b < 2; b++) {
    for (int r = 0; r < RANGES; r++) weft_vector_destroy(f.ranges[b][r]);
    weft_vector_destroy(f.blocks[b]);
  }
  weft_matrix_destroy(f.h);
  return weft_finalize(context) != WEFT_OK || status != WEFT_OK;
}
