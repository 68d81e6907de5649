/* Time series of VTK files: the pieces' index for each time, and the list of times.
 *
 * A thread of each rank writes the files. The threads agree among themselves that all pieces are whole before rank 0's
 * lists them, so the series is up to date without the application's help. */
#include "lib/io/vtk.h"

#include "lib/runtime/error.h"
#include "lib/runtime/plain.h"
#include "lib/runtime/ranks.h"

#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct weft_vtk {
  weft_context *context;
  MPI_Comm comm; /* the writers' own */
  char directory[PATH_MAX];
  char name[NAME_MAX - 32];
  int count; /* of times, with the one that is being written */
  double *times;
  weft_vtk_cells cells;

  /* These belong to the writer while it runs. */
  bool writing;
  pthread_t writer;
  weft_frozen_field field;
  int *has_cells; /* for each rank */
  weft_status status;
  char message[WEFT_MESSAGE_SIZE];
};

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

static weft_status put_piece(FILE *file, const weft_vtk *series) { return weft_vtk_put_piece(file, &series->field); }

static weft_status put_index(FILE *file, const weft_vtk *series) {
  weft_vtk_put_header(file, "PUnstructuredGrid");
  fputs("<PUnstructuredGrid GhostLevel=\"0\">\n<PPointData>\n", file);
  for (int column = 0; column < series->field.block; column++) {
    if (!series->field.names[column]) continue;
    fputs("<PDataArray type=\"Float64\" Name=\"", file);
    weft_vtk_put_text(file, series->field.names[column]);
    fputs("\"/>\n", file);
  }
  fputs("</PPointData>\n<PPoints><PDataArray type=\"Float64\" NumberOfComponents=\"3\"/></PPoints>\n", file);
  for (int rank = 0; rank < weft_rank_count(series->context); rank++) {
    if (!series->has_cells[rank]) continue;
    fputs("<Piece Source=\"", file);
    weft_vtk_put_text(file, series->name);
    fprintf(file, "-%04d-%d.vtu\"/>\n", series->count - 1, rank);
  }
  fputs("</PUnstructuredGrid>\n</VTKFile>\n", file);
  return WEFT_OK;
}

/* With a decimal point, whatever the application's locale. */
static weft_status put_times(FILE *file, const weft_vtk *series) {
  const locale_t before = weft_use_plain_locale();
  weft_vtk_put_header(file, "Collection");
  fputs("<Collection>\n", file);
  for (int step = 0; step < series->count; step++) {
    fprintf(file, "<DataSet timestep=\"%.15g\" file=\"", series->times[step]);
    weft_vtk_put_text(file, series->name);
    fprintf(file, "-%04d.pvtu\"/>\n", step);
  }
  fputs("</Collection>\n</VTKFile>\n", file);
  uselocale(before);
  return WEFT_OK;
}

/* The file gets its name only once it is whole, so a reader or a full disk never meets half of one. */
static weft_status write_file(const weft_vtk *series, const char *ending,
                              weft_status (*put)(FILE *, const weft_vtk *)) {
  char path[PATH_MAX + NAME_MAX], draft[sizeof path + 8];
  snprintf(path, sizeof path, "%s/%s%s", series->directory, series->name, ending);
  snprintf(draft, sizeof draft, "%s.part", path);
  FILE *file = fopen(draft, "wb");
  WEFT_CHECK(file, WEFT_ERROR_OUTPUT, "cannot write %s: %s", path, strerror(errno));
  weft_status status = put(file, series);
  if (ferror(file)) status = WEFT_ERROR_OUTPUT;
  if (fclose(file) != 0 || (status == WEFT_OK && rename(draft, path) != 0)) status = WEFT_ERROR_OUTPUT;
  if (status == WEFT_ERROR_OUTPUT) weft_error_set("cannot write %s: %s", path, strerror(errno));
  if (status != WEFT_OK) remove(draft);
  return status;
}

static weft_status write_files(const weft_vtk *series) {
  const int rank = weft_rank(series->context);
  char ending[32];
  snprintf(ending, sizeof ending, "-%04d-%d.vtu", series->count - 1, rank);
  WEFT_TRY(weft_ranks_agree(series->comm, series->has_cells[rank] ? write_file(series, ending, put_piece) : WEFT_OK));
  snprintf(ending, sizeof ending, "-%04d.pvtu", series->count - 1);
  weft_status status = rank == 0 ? write_file(series, ending, put_index) : WEFT_OK;
  if (rank == 0 && status == WEFT_OK) status = write_file(series, ".pvd", put_times);
  return weft_ranks_agree(series->comm, status);
}

static void *run_writer(void *data) {
  weft_vtk *series = data;
  series->status = write_files(series);
  snprintf(series->message, sizeof series->message, "%s", weft_error_message());
  return NULL;
}

weft_status weft_vtk_wait(weft_vtk *series) {
  WEFT_REQUIRE(series);
  if (series->writing) pthread_join(series->writer, NULL);
  series->writing = false;
  const weft_status status = series->status;
  if (status == WEFT_OK) return WEFT_OK;
  series->status = WEFT_OK;
  series->count--;
  return WEFT_FAIL(status, "%s", series->message);
}

/* XML has no way to write other bytes, nor the last two characters of the first plane. */
static bool is_utf8(const char *name) {
  const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0), before = uselocale(utf8);
  const bool decoded = !utf8 || mbstowcs(NULL, name, 0) != (size_t)-1;
  uselocale(before);
  if (utf8) freelocale(utf8);
  return decoded && !strstr(name, "\xEF\xBF\xBE") && !strstr(name, "\xEF\xBF\xBF");
}

static weft_status check_name(const char *name) {
  WEFT_CHECK(is_utf8(name), WEFT_ERROR_ARGUMENT, "a name in a VTK file must be text in UTF-8, unlike \"%s\"", name);
  WEFT_CHECK(*name, WEFT_ERROR_ARGUMENT, "a name in a VTK file cannot be empty");
  for (const unsigned char *c = (const unsigned char *)name; *c; c++)
    WEFT_CHECK(*c >= ' ' || strchr("\t\n\r", *c), WEFT_ERROR_ARGUMENT,
               "a name in a VTK file cannot have the control character %d", *c);
  return WEFT_OK;
}

static weft_status set_times(weft_vtk *series, int first, int count, const double *times) {
  double *all = reallocarray(series->times, (size_t)first + (size_t)count + 1, sizeof *all);
  WEFT_CHECK(all, WEFT_ERROR_MEMORY, "out of memory");
  series->times = all;
  for (int i = 0; i < count; i++) {
    WEFT_CHECK(isfinite(times[i]), WEFT_ERROR_ARGUMENT, "cannot write a VTK file for time %g", times[i]);
    all[first + i] = times[i];
  }
  return WEFT_OK;
}

static weft_status check_names(const char *const *names, int count) {
  for (int column = 0; column < count; column++) {
    if (names[column]) WEFT_TRY(check_name(names[column]));
    for (int other = 0; names[column] && other < column; other++)
      WEFT_CHECK(!names[other] || strcmp(names[column], names[other]) != 0, WEFT_ERROR_ARGUMENT,
                 "two columns are named \"%s\"", names[column]);
  }
  return WEFT_OK;
}

weft_status weft_vtk_write(weft_vtk *series, double time, weft_space *space, weft_vector *u, const char *const *names) {
  WEFT_REQUIRE(series);
  WEFT_REQUIRE(names);
  WEFT_TRY(weft_space_check_vector(__func__, space, u));
  WEFT_TRY(weft_vtk_wait(series));
  weft_context *context = series->context;
  WEFT_TRY_ALL(context, check_names(names, weft_vector_block(u)));
  WEFT_TRY_ALL(context, set_times(series, series->count, 1, &time));
  WEFT_TRY(weft_halo_update(u));
  WEFT_TRY_ALL(context, weft_field_freeze(space, u, names, &series->field));
  for (int rank = 0; rank < weft_rank_count(context); rank++)
    series->has_cells[rank] = rank == weft_rank(context) && space->mesh->leaf_count > 0;
  weft_ranks_allreduce(series->comm, series->has_cells, weft_rank_count(context), MPI_INT, MPI_MAX);
  series->field.linear = series->cells == WEFT_VTK_LINEAR;
  series->count++;
  series->writing = pthread_create(&series->writer, NULL, run_writer, series) == 0;
  if (!series->writing) run_writer(series); /* the other ranks' writers count on this one */
  return WEFT_OK;
}

void weft_vtk_choose_cells(weft_vtk *series, weft_vtk_cells cells) { series->cells = cells; }

const double *weft_vtk_times(const weft_vtk *series, int *count) {
  *count = series->count;
  return series->times;
}

weft_status weft_vtk_resume(weft_vtk *series, int count, const double *times) {
  WEFT_REQUIRE(series);
  WEFT_CHECK(count == 0 || (count > 0 && times), WEFT_ERROR_ARGUMENT, "%s: %d times are missing", __func__, count);
  WEFT_CHECK(series->count == 0, WEFT_ERROR_ARGUMENT, "%s: the series has been written to", __func__);
  WEFT_TRY_ALL(series->context, set_times(series, 0, count, times));
  series->count = count;
  return weft_agree(series->context,
                    count > 0 && weft_rank(series->context) == 0 ? write_file(series, ".pvd", put_times) : WEFT_OK);
}

static weft_status start(weft_vtk *series, weft_context *context, const char *directory, const char *name) {
  WEFT_CHECK(series, WEFT_ERROR_MEMORY, "out of memory");
  WEFT_TRY(check_name(name));
  WEFT_CHECK(!strchr(name, '/'), WEFT_ERROR_ARGUMENT, "the name of a VTK series cannot have a slash: \"%s\"", name);
  WEFT_CHECK(*directory, WEFT_ERROR_ARGUMENT, "the directory of a VTK series cannot be empty");
  WEFT_CHECK(strlen(directory) < sizeof series->directory && strlen(name) < sizeof series->name, WEFT_ERROR_ARGUMENT,
             "the path %s/%s is too long", directory, name);
  series->context = context;
  series->has_cells = calloc((size_t)weft_rank_count(context), sizeof *series->has_cells);
  WEFT_CHECK(series->has_cells, WEFT_ERROR_MEMORY, "out of memory");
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
  if (made) made->comm = MPI_COMM_NULL;
  const weft_status status = weft_agree(context, start(made, context, directory, name));
  *series = status == WEFT_OK ? made : NULL;
  if (*series)
    made->comm = weft_ranks_duplicate(weft_ranks_of(context));
  else
    weft_vtk_destroy(made);
  return status;
}

void weft_vtk_destroy(weft_vtk *series) {
  if (!series) return;
  if (series->writing) pthread_join(series->writer, NULL);
  if (series->comm != MPI_COMM_NULL) MPI_Comm_free(&series->comm);
  weft_frozen_field_free(&series->field);
  free(series->has_cells);
  free(series->times);
  free(series);
}
