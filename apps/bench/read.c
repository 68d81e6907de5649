/* weft bench read: the readers of files, each through its public call. */
#include "apps/bench/bench.h"

#include <string.h>
#include <weft.h>

typedef struct {
  weft_context *context;
  weft_mechanism *mechanism; /* the last one, which tables refer to */
  double check;
} reading;

static weft_status read_mechanism(reading *r, const char *path) {
  weft_mechanism_destroy(r->mechanism);
  WEFT_TRY(weft_mechanism_read(r->context, path, NULL, &r->mechanism));
  r->check = weft_mechanism_reaction_count(r->mechanism);
  return WEFT_OK;
}

static weft_status read_table(reading *r, const char *path) {
  WEFT_CHECK(r->mechanism, WEFT_ERROR_ARGUMENT, "a mechanism must come before %s", path);
  weft_gas_table *table = NULL;
  WEFT_TRY(weft_gas_table_read(r->mechanism, path, 0, WEFT_CONSTANT_PRESSURE, &table));
  const size_t width = (size_t)weft_mechanism_species_count(r->mechanism) + 2;
  r->check = 0;
  for (int row = 0; row < table->count; row++) r->check += table->states[row * width];
  weft_gas_table_destroy(table);
  return WEFT_OK;
}

static weft_status read_mesh(reading *r, const char *path) {
  weft_mesh *mesh = NULL;
  WEFT_TRY(weft_mesh_read_gmsh(r->context, path, &mesh));
  r->check = (double)weft_mesh_cell_count(mesh);
  weft_mesh_destroy(mesh);
  return WEFT_OK;
}

static weft_status read_matrix(reading *r, const char *path) {
  weft_matrix *matrix = NULL;
  WEFT_TRY(weft_market_read_matrix(r->context, path, WEFT_DOUBLE, &matrix));
  const weft_status status = weft_matrix_norm(matrix, WEFT_NORM_FROBENIUS, &r->check);
  weft_matrix_destroy(matrix);
  return status;
}

static weft_status time_file(const command_line *line, reading *r, const char *path) {
  static const struct {
    const char *ending;
    weft_status (*read)(reading *r, const char *path);
  } kinds[] = {{".yaml", read_mechanism}, {".csv", read_table}, {".msh", read_mesh}, {".mtx", read_matrix}};
  const char *ending = strrchr(path, '.'), *slash = strrchr(path, '/');
  for (size_t i = 0; ending && i < sizeof kinds / sizeof *kinds; i++) {
    if (strcmp(ending, kinds[i].ending) != 0) continue;
    const double start = MPI_Wtime();
    WEFT_TRY(weft_agree(r->context, kinds[i].read(r, path)));
    return print_result(line, json_pack("{ss ss sf sf ss}", "case", slash ? slash + 1 : path, "unit", "s", "value",
                                        MPI_Wtime() - start, "check", r->check, "file", path));
  }
  return WEFT_FAIL(WEFT_ERROR_ARGUMENT, "%s must end in .yaml, .csv, .msh or .mtx", path);
}

static weft_status run(const command_line *line, bool quick) {
  (void)quick;
  WEFT_CHECK(line->operand_count > 1, WEFT_ERROR_ARGUMENT, "usage: weft bench read FILE...");
  reading r = {line->context};
  weft_status status = WEFT_OK;
  for (int i = 1; i < line->operand_count && status == WEFT_OK; i++) status = time_file(line, &r, line->operands[i]);
  weft_mechanism_destroy(r.mechanism);
  return status;
}

const benchmark read_benchmark = {"read", "reading the files that follow: mechanisms, their tables, meshes, matrices",
                                  run};
