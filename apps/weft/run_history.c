/* A run's history, as CSV. */
#include "apps/weft/command.h"
#include "apps/weft/run.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TIME_FORMAT "%.15g"

const char *burnt_name(const weft_case *setup) { return setup->box.dimension == 2 ? "burnt_area" : "burnt_volume"; }

static weft_status written(const history *table, bool succeeded) {
  WEFT_CHECK(succeeded, WEFT_ERROR_OUTPUT, "cannot write %s: %s", table->path, strerror(errno));
  return WEFT_OK;
}

static weft_status flush(const history *table) {
  return written(table, fflush(table->file) == 0 && !ferror(table->file));
}

static void put_header(FILE *file, const history *table) {
  const weft_case *setup = table->setup;
  fprintf(file,
          "time,heat_release,flame_position,consumption_speed,%s,%s,max_temperature,min_temperature,"
          "min_mass_fraction,steps,time_step,nodes,enthalpy,enthalpy_gain",
          setup->box.dimension == 2 ? "flame_length" : "flame_area", burnt_name(setup));
  for (int i = 0; i < setup->probe_count; i++)
    for (int column = 0; column < table->field_count; column++)
      print_csv_name(file, "probe_", setup->probes[i].name, table->field_names[column]);
  for (int gains = 0; gains < 2; gains++)
    for (int k = 0; k < weft_mechanism_species_count(setup->mechanism); k++)
      print_csv_name(file, gains ? "gain_" : "mass_", weft_mechanism_species_name(setup->mechanism, k), "");
  fputc('\n', file);
}

/* What does not exist, such as the position of no flame, is left empty. */
static void put_numbers(FILE *file, int count, const double *values) {
  for (int i = 0; i < count; i++)
    if (isnan(values[i]))
      fputc(',', file);
    else
      fprintf(file, ",%.17g", values[i]);
}

static weft_status write_row(const history *table, const reading *now) {
  const weft_flame_summary *s = &now->summary;
  const double numbers[] = {s->heat_release, now->front.position, now->front.consumption_speed, now->front.area,
                            s->burnt,        s->max_temperature,  s->min_temperature,           s->min_mass_fraction,
                            s->steps,        s->last_step,        (double)now->nodes,           s->enthalpy,
                            s->enthalpy_gain};
  fprintf(table->file, TIME_FORMAT, s->time);
  put_numbers(table->file, sizeof numbers / sizeof *numbers, numbers);
  put_numbers(table->file, table->setup->probe_count * table->field_count, table->probed);
  put_numbers(table->file, weft_mechanism_species_count(table->setup->mechanism), s->masses);
  put_numbers(table->file, weft_mechanism_species_count(table->setup->mechanism), s->mass_gains);
  fputc('\n', table->file);
  return flush(table);
}

/* Moves past the whole rows up to `time`, as a row would give it, and returns where they end. */
static off_t skip_rows(FILE *file, double time) {
  char printed[32], *row = NULL;
  snprintf(printed, sizeof printed, TIME_FORMAT, time);
  size_t room = 0;
  off_t end = ftello(file);
  for (ssize_t length; time > 0 && (length = getline(&row, &room, file)) > 0; end += length)
    if (row[length - 1] != '\n' || strtod(row, NULL) > strtod(printed, NULL)) break;
  free(row);
  return end;
}

/* The file may be absent, or end anywhere: a run can be killed while it writes. */
static weft_status take_up(history *table, const char *header, double time) {
  table->file = fopen(table->path, "a+e");
  WEFT_TRY(written(table, table->file != NULL));
  rewind(table->file);
  const char *rest = header;
  int next = 0;
  while (*rest && (next = fgetc(table->file)) == (unsigned char)*rest) rest++;
  WEFT_CHECK(!*rest || next == EOF, WEFT_ERROR_INPUT,
             "%s has other columns than this case writes: keep its probes, or move the file away to start a new one",
             table->path);
  WEFT_CHECK(!ferror(table->file), WEFT_ERROR_INPUT, "cannot read %s: %s", table->path, strerror(errno));
  const off_t end = *rest ? 0 : skip_rows(table->file, time);
  WEFT_TRY(written(table, !ferror(table->file) && ftruncate(fileno(table->file), end) == 0 &&
                              fseeko(table->file, 0, SEEK_END) == 0));
  if (end == 0) fputs(header, table->file);
  return flush(table);
}

static weft_status open_file(history *table, double time) {
  char *header = NULL;
  size_t size = 0;
  FILE *text = open_memstream(&header, &size);
  if (text) put_header(text, table);
  const weft_status status =
      text && fclose(text) == 0 ? take_up(table, header, time) : WEFT_FAIL(WEFT_ERROR_MEMORY, "out of memory");
  free(header);
  return status;
}

static weft_status probe(history *table, weft_flame *flame) {
  if (table->setup->probe_count == 0) return WEFT_OK;
  weft_vector *fields = NULL;
  WEFT_TRY(weft_flame_fields(flame, &fields, NULL));
  return weft_space_probe(weft_flame_space(flame), fields, table->setup->probe_count, *table->points, table->probed);
}

weft_status history_prepare(weft_context *context, const weft_case *setup, weft_flame *flame, history *table) {
  weft_vector *fields = NULL;
  const char *const *names = NULL;
  WEFT_TRY(weft_flame_fields(flame, &fields, &names));
  const size_t count = (size_t)setup->probe_count;
  *table = (history){context, setup, .field_count = weft_vector_block(fields), .field_names = names};
  table->points = calloc(count + 1, sizeof *table->points);
  table->probed = calloc(count + 1, (size_t)table->field_count * sizeof *table->probed);
  const bool allocated = table->points && table->probed;
  WEFT_TRY(weft_agree(context, allocated ? WEFT_OK : WEFT_FAIL(WEFT_ERROR_MEMORY, "out of memory for the probes")));
  for (size_t i = 0; allocated && i < count; i++)
    memcpy(table->points[i], setup->probes[i].point, sizeof *table->points);
  WEFT_TRY(probe(table, flame));
  for (size_t i = 0; allocated && i < count; i++)
    WEFT_CHECK(!isnan(table->probed[i * (size_t)table->field_count]), WEFT_ERROR_INPUT,
               "the probe `%s` lies in no cell of the mesh", setup->probes[i].name);
  return WEFT_OK;
}

weft_status history_open(history *table, const run_folder *folder, weft_flame *flame) {
  snprintf(table->path, sizeof table->path, "%s", folder_file(folder, HISTORY_FILE));
  return weft_agree(table->context,
                    weft_rank(table->context) == 0 ? open_file(table, weft_flame_time(flame)) : WEFT_OK);
}

weft_status history_add(history *table, weft_flame *flame, const reading *now) {
  WEFT_TRY(probe(table, flame));
  return weft_agree(table->context, table->file ? write_row(table, now) : WEFT_OK);
}

weft_status history_close(history *table) {
  const bool closed = !table->file || fclose(table->file) == 0;
  table->file = NULL;
  return weft_agree(table->context, written(table, closed));
}

void history_free(history *table) {
  if (table->file) fclose(table->file);
  free(table->points);
  free(table->probed);
}
