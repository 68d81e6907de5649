/* A run's history, as CSV. */
#include "apps/weft/run.h"

#include <errno.h>
#include <string.h>

const char *burnt_name(const weft_case *setup) { return setup->box.dimension == 2 ? "burnt_area" : "burnt_volume"; }

static weft_status written(const history *table, bool succeeded) {
  WEFT_CHECK(succeeded, WEFT_ERROR_OUTPUT, "cannot write %s: %s", table->path, strerror(errno));
  return WEFT_OK;
}

static weft_status end_row(const history *table) {
  return written(table, fputc('\n', table->file) != EOF && fflush(table->file) == 0 && !ferror(table->file));
}

/* Names such as C3H51-2,3OOH need quotes. */
static void write_species_heading(FILE *file, const char *species) {
  const char *quote = strpbrk(species, ",\"\r\n") ? "\"" : "";
  fprintf(file, ",%smean_Y_", quote);
  for (; *species; species++) fprintf(file, "%s%c", *species == '"' ? quote : "", *species);
  fputs(quote, file);
}

static weft_status write_header(history *table) {
  table->file = fopen(table->path, "wx");
  WEFT_TRY(written(table, table->file != NULL));
  fprintf(table->file, "time,%s,max_temperature,min_temperature,min_mass_fraction,mean_enthalpy",
          burnt_name(table->setup));
  for (int k = 0; k < weft_mechanism_species_count(table->setup->mechanism); k++)
    write_species_heading(table->file, weft_mechanism_species_name(table->setup->mechanism, k));
  return end_row(table);
}

static weft_status write_row(const history *table, const weft_flame_summary *summary) {
  fprintf(table->file, "%.12g,%.17g,%.17g,%.17g,%.17g,%.17g", summary->time, summary->burnt, summary->max_temperature,
          summary->min_temperature, summary->min_mass_fraction, summary->mean_enthalpy);
  for (int k = 0; k < weft_mechanism_species_count(table->setup->mechanism); k++)
    fprintf(table->file, ",%.17g", summary->mean_mass_fractions[k]);
  return end_row(table);
}

weft_status history_open(weft_context *context, const weft_case *setup, const char *folder, history *table) {
  *table = (history){.context = context, .setup = setup};
  snprintf(table->path, sizeof table->path, "%s/" HISTORY_FILE, folder);
  return weft_agree(context, weft_rank(context) == 0 ? write_header(table) : WEFT_OK);
}

weft_status history_add(history *table, const weft_flame_summary *summary) {
  return weft_agree(table->context, table->file ? write_row(table, summary) : WEFT_OK);
}

weft_status history_close(history *table) {
  const bool closed = !table->file || fclose(table->file) == 0;
  table->file = NULL;
  return weft_agree(table->context, written(table, closed));
}
