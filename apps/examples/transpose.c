/* Transposes a matrix whose rows are spread over the ranks. Each rank's rows are cut into square tiles, one for each
 * rank. A tile leaves as soon as it has been filled, and is transposed as soon as it has arrived, while others travel.
 *
 *   mpirun -n 4 transpose [ROWS-A-RANK] */
#include <stdio.h>
#include <stdlib.h>
#include <weft.h>
#include <weft/task.h>

typedef struct {
  long side;  /* of a tile */
  long width; /* of the matrix */
  long rank, tile;
} tile;

typedef struct {
  weft_region *matrix, *arrived, *transposed;
  weft_collective *exchange;
} transposer;

static double element(long row, long column) { return (double)row + (double)column / 4096; }

static double *memory(void *buffer) {
  return (double *)STARPU_VECTOR_GET_PTR(buffer); // NOLINT(performance-no-int-to-ptr): StarPU's type
}

static void fill_tile(void *buffers[], void *arguments) {
  const tile *t = arguments;
  for (long i = 0; i < t->side; i++)
    for (long j = t->tile * t->side; j < (t->tile + 1) * t->side; j++)
      memory(buffers[0])[i * t->width + j] = element(t->rank * t->side + i, j);
}

static void transpose_tile(void *buffers[], void *arguments) {
  const tile *t = arguments;
  const double *from = memory(buffers[0]) + t->tile * t->side * t->side;
  double *to = memory(buffers[1]) + t->tile * t->side;
  for (long i = 0; i < t->side; i++)
    for (long j = 0; j < t->side; j++) to[j * t->width + i] = from[i * t->side + j];
}

static struct starpu_codelet fill = {.name = "fill_tile", .cpu_funcs = {fill_tile}, .nbuffers = 1, .modes = {STARPU_W}};
static struct starpu_codelet transpose = {
    .name = "transpose_tile", .cpu_funcs = {transpose_tile}, .nbuffers = 2, .modes = {STARPU_R, STARPU_W}};

/* Tiles are sent from within the rows, and received one after the other. */
static weft_status set_up(weft_context *context, tile shape, transposer *t) {
  const weft_region_options options = {.bytes = (size_t)(shape.side * shape.width) * sizeof(double),
                                       .block_count = weft_rank_count(context)};
  WEFT_TRY(weft_agree(context, weft_region_create(context, &options, &t->matrix)));
  WEFT_TRY(weft_agree(context, weft_region_create(context, &options, &t->arrived)));
  WEFT_TRY(weft_agree(context, weft_region_create(context, &options, &t->transposed)));
  MPI_Datatype rows, in_rows;
  MPI_Type_vector((int)shape.side, (int)shape.side, (int)shape.width, MPI_DOUBLE, &rows);
  MPI_Type_create_resized(rows, 0, shape.side * (MPI_Aint)sizeof(double), &in_rows);
  MPI_Type_commit(&in_rows);
  const weft_shares send = {.region = t->matrix, .type = in_rows, .count = 1};
  const weft_shares receive = {.region = t->arrived, .type = MPI_DOUBLE, .count = shape.side * shape.side};
  const weft_status status =
      weft_alltoall_create(context, MPI_COMM_WORLD, &send, &receive, WEFT_ALLTOALL_AUTO, &t->exchange);
  MPI_Type_free(&in_rows);
  MPI_Type_free(&rows);
  return status;
}

/* Nothing here waits: the order comes from the blocks that each task uses. */
static weft_status submit(weft_context *context, tile shape, const transposer *t) {
  for (int r = 0; r < weft_rank_count(context); r++) {
    shape.tile = r;
    const weft_region_use use = {t->matrix, r, WEFT_WRITE};
    WEFT_TRY(weft_region_submit(&(weft_region_task){&fill, 1, &use, &shape, .arguments_size = sizeof shape}));
  }
  WEFT_TRY(weft_collective_run(t->exchange));
  for (int r = 0; r < weft_rank_count(context); r++) {
    shape.tile = r;
    const weft_region_use uses[] = {{t->arrived, r, WEFT_READ}, {t->transposed, r, WEFT_WRITE}};
    WEFT_TRY(weft_region_submit(&(weft_region_task){&transpose, 2, uses, &shape, .arguments_size = sizeof shape}));
  }
  return WEFT_OK;
}

static weft_status run(weft_context *context, long side, transposer *t) {
  WEFT_CHECK(side >= 1 && side <= 4096, WEFT_ERROR_ARGUMENT, "a rank can have 1 to 4096 rows");
  const tile shape = {side, side * weft_rank_count(context), weft_rank(context), 0};
  WEFT_TRY(set_up(context, shape, t));
  WEFT_TRY(submit(context, shape, t));
  void *result = NULL;
  long wrong = 0;
  WEFT_TRY(weft_region_acquire(t->transposed, WEFT_READ, &result));
  for (long i = 0; i < side * shape.width; i++)
    wrong += ((double *)result)[i] != element(i % shape.width, shape.rank * side + i / shape.width);
  weft_region_release(t->transposed);
  WEFT_TRY(weft_agree(context, wrong ? WEFT_FAIL(WEFT_ERROR_NUMERICAL, "%ld elements are wrong", wrong) : WEFT_OK));
  if (shape.rank == 0) printf("transposed %ld x %ld elements\n", shape.width, shape.width);
  return WEFT_OK;
}

int main(int argc, char **argv) {
  weft_context *context = NULL;
  transposer t = {0};
  weft_status status = weft_init(MPI_COMM_WORLD, &(weft_options){.device = WEFT_DEVICE_CPU}, &context);
  if (status == WEFT_OK) status = run(context, argc > 1 ? strtol(argv[1], NULL, 10) : 300, &t);
  if (status != WEFT_OK) fprintf(stderr, "transpose: %s\n", weft_error_message());
  weft_collective_destroy(t.exchange);
  weft_region_destroy(t.transposed);
  weft_region_destroy(t.arrived);
  weft_region_destroy(t.matrix);
  return weft_finalize(context) != WEFT_OK || status != WEFT_OK;
}
