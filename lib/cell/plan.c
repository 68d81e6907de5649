/* Compiles a draft, and packs it into one block of memory. */
#include "lib/cell/plan.h"

#include "codelets/lanes/job.h"

#include <math.h>
#include <string.h>

enum { SERIAL_WIDTH = 8 }; /* independent operations in a row, which a CPU core overlaps */

weft_status weft_draft_compile(weft_draft *draft) {
  const weft_mechanism *mechanism = draft->mechanism;
  weft_plan *head = &draft->head;
  head->species_count = mechanism->species_count;
  head->range_count = 2;
  for (int k = 0; k < mechanism->species_count; k++) {
    const weft_species *species = &mechanism->species[k];
    if (species->range_count > head->range_count) head->range_count = species->range_count;
    for (int r = 0; r < species->range_count; r++)
      head->inverse_powers |= species->ranges[r].a[0] != 0 || species->ranges[r].a[1] != 0;
  }
  WEFT_TRY(weft_draft_reactions(draft));
  return weft_draft_programs(draft);
}

void weft_draft_free(weft_draft *draft) {
  weft_program_free(&draft->builder);
  weft_pool_free(&draft->pool);
}

double weft_draft_step_work(const weft_draft *draft) {
  const weft_plan *head = &draft->head;
  const int repeated = draft->programs[WEFT_PROGRAM_SLOPE].count + draft->programs[WEFT_PROGRAM_SOLVE].count;
  const double stage = 300 + 60.0 * head->species_count + 60.0 * head->reaction_count + 120.0 * head->general_count;
  return WEFT_STAGES * stage + 16.0 * (draft->builder.count + (WEFT_STAGES - 1.0) * repeated);
}

/* A plan being packed. Without a block, it is only measured. */
typedef struct {
  char *block;
  size_t size;
} packer;

/* Makes room for a table, copies `items` there if there are any, and returns where it starts. */
static uint32_t put(packer *p, const void *items, int count, size_t item_size) {
  const size_t start = p->size, bytes = (size_t)count * item_size;
  if (p->block && items && bytes > 0) memcpy(p->block + start, items, bytes);
  p->size += (bytes + 63) / 64 * 64;
  return (uint32_t)start;
}

static void put_tables(weft_draft *draft, packer *p) {
  weft_plan *head = &draft->head;
  const int programs = WEFT_PROGRAM_CHUNKS + head->chunk_count;
  put(p, NULL, 1, sizeof *head);
  head->constants = put(p, draft->constants, head->constant_count, sizeof(double));
  head->molar_masses = put(p, NULL, head->species_count, sizeof(double));
  head->inverse_masses = put(p, NULL, head->species_count, sizeof(double));
  head->ranges = put(p, NULL, head->species_count * head->range_count, sizeof(weft_thermo_range));
  head->general = put(p, draft->general, head->general_count, sizeof *draft->general);
  head->simple = put(p, draft->simple, head->reaction_count - head->general_count, sizeof *draft->simple);
  head->terms = put(p, draft->terms, draft->term_count, sizeof *draft->terms);
  head->numbers = put(p, draft->numbers, draft->number_count, sizeof(double));
  head->chunk_starts = put(p, draft->chunk_starts, head->chunk_count + 1, sizeof(int32_t));
  for (int s = 0; s < WEFT_SCHEDULES; s++) {
    head->programs[s] = put(p, NULL, programs, sizeof(weft_program));
    head->operations[s] = put(p, NULL, draft->builder.count + programs * WEFT_PROGRAM_PADDING, sizeof(weft_operation));
  }
}

static void put_species(const weft_draft *draft, char *block) {
  const weft_plan *head = &draft->head;
  weft_thermo_range *ranges = (weft_thermo_range *)(block + head->ranges);
  for (int k = 0; k < head->species_count; k++) {
    const weft_species *species = &draft->mechanism->species[k];
    ((double *)(block + head->molar_masses))[k] = species->molar_mass;
    ((double *)(block + head->inverse_masses))[k] = 1 / species->molar_mass;
    for (int r = 0; r < head->range_count; r++)
      *ranges++ = r < species->range_count ? species->ranges[r] : (weft_thermo_range){.above = INFINITY};
  }
}

static weft_status put_schedule(const weft_draft *draft, char *block, int schedule, int width) {
  weft_program *programs = (weft_program *)(block + draft->head.programs[schedule]);
  weft_operation *operations = (weft_operation *)(block + draft->head.operations[schedule]);
  for (int i = 0, first = 0; i < WEFT_PROGRAM_CHUNKS + draft->head.chunk_count; i++) {
    const weft_program given = draft->programs[i];
    programs[i] = (weft_program){first, given.count, 0};
    WEFT_TRY(weft_program_schedule(draft->builder.operations + given.first, given.count, draft->head.slots.count, width,
                                   schedule == WEFT_SCHEDULE_TEAM, operations + first, &programs[i].rounds));
    first += given.count + WEFT_PROGRAM_PADDING;
  }
  return WEFT_OK;
}

weft_status weft_draft_pack(weft_draft *draft, int team_size, const weft_plan **plan, size_t *bytes) {
  packer measured = {0}, p = {0};
  put_tables(draft, &measured);
  WEFT_NEW(&draft->pool, p.block, measured.size);
  put_tables(draft, &p);
  memcpy(p.block, &draft->head, sizeof draft->head);
  put_species(draft, p.block);
  WEFT_TRY(put_schedule(draft, p.block, WEFT_SCHEDULE_SERIAL, SERIAL_WIDTH));
  WEFT_TRY(put_schedule(draft, p.block, WEFT_SCHEDULE_TEAM, team_size));
  *plan = (const weft_plan *)p.block;
  *bytes = p.size;
  return WEFT_OK;
}
