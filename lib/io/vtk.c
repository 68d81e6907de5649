/* Time series of VTK files: the pieces' index for each time, and the list of times. */
#include "lib/io/vtk.h"

#include "lib/runtime/error.h"
#include "lib/runtime/ranks.h"

#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct weft_vtk {
  weft_context *context;
  char directory[PATH_MAX];
  char name[NAME_MAX - 32];
  int count;
  double *times;
};

/* What is being written. */
typedef struct {
  const weft_vtk *series;
  const weft_vtk_field *field;
  const int *has_cells; /* for each rank */
} snapshot;

void weft_vtk_put_text(FILE *file, const char *text) {
  for (; *text; text++)
    if (strchr("&<>\"'\t\n\r", *text))
      fprintf(file, "&#%d;", *text);
    else
      fputc(*text, file);
}

void weft_vtk_put_header(FILE *file, const char *type) {
  fprintf(file,
          "<?xml version=\"1.0\"?>\n<VTKFile type=\"%s\" version=\"2.2\" byte_order=\"%s\" header_type=\"UInt64\">\n",
          type, __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? "LittleEndian" : "BigEndian");
}

static weft_status put_piece(FILE *file, const snapshot *s) { return weft_vtk_put_piece(file, s->field); }

static weft_status put_index(FILE *file, const snapshot *s) {
  weft_vtk_put_header(file, "PUnstructuredGrid");
  fputs("<PUnstructuredGrid GhostLevel=\"0\">\n<PPointData>\n", file);
  for (int column = 0; column < weft_vector_block(s->field->u); column++) {
    if (!s->field->names[column]) continue;
    fputs("<PDataArray type=\"Float64\" Name=\"", file);
    weft_vtk_put_text(file, s->field->names[column]);
    fputs("\"/>\n", file);
  }
  fputs("</PPointData>\n<PPoints><PDataArray type=\"Float64\" NumberOfComponents=\"3\"/></PPoints>\n", file);
  for (int rank = 0; rank < weft_rank_count(s->series->context); rank++) {
    if (!s->has_cells[rank]) continue;
    fputs("<Piece Source=\"", file);
    weft_vtk_put_text(file, s->series->name);
    fprintf(file, "-%04d-%d.vtu\"/>\n", s->series->count, rank);
  }
  fputs("</PUnstructuredGrid>\n</VTKFile>\n", file);
  return WEFT_OK;
}

/* With a decimal point, whatever the application's locale. */
static weft_status put_times(FILE *file, const snapshot *s) {
  const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  WEFT_CHECK(plain, WEFT_ERROR_MEMORY, "out of memory");
  const locale_t before = uselocale(plain);
  weft_vtk_put_header(file, "Collection");
  fputs("<Collection>\n", file);
  for (int step = 0; step <= s->series->count; step++) {
    fprintf(file, "<DataSet timestep=\"%.15g\" file=\"", s->series->times[step]);
    weft_vtk_put_text(file, s->series->name);
    fprintf(file, "-%04d.pvtu\"/>\n", step);
  }
  fputs("</Collection>\n</VTKFile>\n", file);
  uselocale(before);
  freelocale(plain);
  return WEFT_OK;
}

/* The file gets its name only once it is whole, so a reader or a full disk never meets half of one. */
static weft_status write_file(const snapshot *s, const char *ending, weft_status (*put)(FILE *, const snapshot *)) {
  char path[PATH_MAX + NAME_MAX], draft[sizeof path + 8];
  snprintf(path, sizeof path, "%s/%s%s", s->series->directory, s->series->name, ending);
  snprintf(draft, sizeof draft, "%s.part", path);
  FILE *file = fopen(draft, "wb");
  WEFT_CHECK(file, WEFT_ERROR_OUTPUT, "cannot write %s: %s", path, strerror(errno));
  weft_status status = put(file, s);
  const bool failed = ferror(file);
  if ((fclose(file) != 0 || failed || (status == WEFT_OK && rename(draft, path) != 0)) && status == WEFT_OK)
    status = WEFT_FAIL(WEFT_ERROR_OUTPUT, "cannot write %s: %s", path, strerror(errno));
  if (status != WEFT_OK) remove(draft);
  return status;
}

static weft_status check_name(const char *name) {
  WEFT_CHECK(*name, WEFT_ERROR_ARGUMENT, "a name in a VTK file cannot be empty");
  for (const unsigned char *c = (const unsigned char *)name; *c; c++)
    WEFT_CHECK(*c >= ' ' || strchr("\t\n\r", *c), WEFT_ERROR_ARGUMENT,
               "a name in a VTK file cannot have the control character %d", *c);
  return WEFT_OK;
}

static weft_status prepare(weft_vtk *series, double time, const weft_vtk_field *field, weft_pool *pool,
                           int **has_cells) {
  WEFT_CHECK(isfinite(time), WEFT_ERROR_ARGUMENT, "cannot write a VTK file for time %g", time);
  for (int column = 0; column < weft_vector_block(field->u); column++) {
    const char *name = field->names[column];
    if (name) WEFT_TRY(check_name(name));
    for (int other = 0; name && other < column; other++)
      WEFT_CHECK(!field->names[other] || strcmp(name, field->names[other]) != 0, WEFT_ERROR_ARGUMENT,
                 "two columns are named \"%s\"", name);
  }
  double *times = reallocarray(series->times, (size_t)series->count + 1, sizeof *times);
  WEFT_CHECK(times, WEFT_ERROR_MEMORY, "out of memory");
  times[series->count] = time;
  series->times = times;
  WEFT_NEW(pool, *has_cells, weft_rank_count(series->context));
  return WEFT_OK;
}

static weft_status write_snapshot(weft_vtk *series, double time, const weft_vtk_field *field, weft_pool *pool) {
  weft_context *context = series->context;
  int *has_cells = NULL;
  WEFT_TRY_ALL(context, prepare(series, time, field, pool, &has_cells));
  WEFT_TRY(weft_halo_update(field->u));
  const int rank = weft_rank(context);
  has_cells[rank] = field->space->mesh->leaf_count > 0;
  weft_ranks_allreduce(weft_comm(context), has_cells, weft_rank_count(context), MPI_INT, MPI_MAX);
  const snapshot s = {series, field, has_cells};
  char ending[32];
  snprintf(ending, sizeof ending, "-%04d-%d.vtu", series->count, rank);
  WEFT_TRY_ALL(context, has_cells[rank] ? write_file(&s, ending, put_piece) : WEFT_OK);
  snprintf(ending, sizeof ending, "-%04d.pvtu", series->count);
  WEFT_TRY_ALL(context, rank == 0 ? write_file(&s, ending, put_index) : WEFT_OK);
  WEFT_TRY_ALL(context, rank == 0 ? write_file(&s, ".pvd", put_times) : WEFT_OK);
  series->count++;
  return WEFT_OK;
}

weft_status weft_vtk_write(weft_vtk *series, double time, weft_space *space, weft_vector *u, const char *const *names) {
  WEFT_REQUIRE(series);
  WEFT_REQUIRE(names);
  WEFT_TRY(weft_space_check_vector(__func__, space, u));
  weft_pool pool = {0};
  const weft_status status = write_snapshot(series, time, &(weft_vtk_field){space, u, names}, &pool);
  weft_pool_free(&pool);
  return status;
}

static weft_status start(weft_vtk *series, weft_context *context, const char *directory, const char *name) {
  WEFT_CHECK(series, WEFT_ERROR_MEMORY, "out of memory");
  WEFT_TRY(check_name(name));
  WEFT_CHECK(!strchr(name, '/'), WEFT_ERROR_ARGUMENT, "the name of a VTK series cannot have a slash: \"%s\"", name);
  WEFT_CHECK(*directory, WEFT_ERROR_ARGUMENT, "the directory of a VTK series cannot be empty");
  WEFT_CHECK(strlen(directory) < sizeof series->directory && strlen(name) < sizeof series->name, WEFT_ERROR_ARGUMENT,
             "the path %s/%s is too long", directory, name);
  series->context = context;
  memcpy(series->directory, directory, strlen(directory) + 1);
  memcpy(series->name, name, strlen(name) + 1);
  return WEFT_OK;
}

weft_status weft_vtk_create(weft_context *context, const char *directory, const char *name, weft_vtk **series) {
  WEFT_REQUIRE(context);
  WEFT_REQUIRE(directory);
  WEFT_REQUIRE(name);
  WEFT_REQUIRE(series);
  weft_vtk *made = calloc(1, sizeof *made);
  const weft_status status = weft_agree(context, start(made, context, directory, name));
  *series = status == WEFT_OK ? made : NULL;
  if (status != WEFT_OK) free(made);
  return status;
}

void weft_vtk_destroy(weft_vtk *series) {
  if (series) free(series->times);
  free(series);
}
