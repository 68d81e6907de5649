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
  p->size += (bytes + sizeof(weft_operation) - 1) / sizeof(weft_operation) * sizeof(weft_operation);
  return (uint32_t)start;
}

/* The programs in one order. */
typedef struct {
  weft_program *programs;
  weft_operation **operations; /* of each */
} schedule;

static void put_tables(weft_draft *draft, const schedule *schedules, packer *p) {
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
    head->programs[s] = put(p, schedules[s].programs, programs, sizeof(weft_program));
    head->operations[s] = (uint32_t)p->size;
    for (int i = 0; i < programs; i++)
      put(p, schedules[s].operations[i], schedules[s].programs[i].count, sizeof(weft_operation));
  }
  put(p, NULL, 4 * WEFT_MAX_TEAM, sizeof(weft_simple_reaction)); /* lanes read ahead, past the ends of tables */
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

static weft_status make_schedule(weft_draft *draft, weft_schedule_rules rules, schedule *made) {
  const int count = WEFT_PROGRAM_CHUNKS + draft->head.chunk_count;
  WEFT_NEW(&draft->pool, made->programs, count);
  WEFT_NEW(&draft->pool, made->operations, count);
  for (int i = 0, first = 0; i < count; first += made->programs[i++].count) {
    made->programs[i] = (weft_program){first, draft->programs[i].count, 0};
    WEFT_TRY(weft_program_schedule(&draft->pool, draft->builder.operations + draft->programs[i].first,
                                   draft->head.slots.count, rules, &made->programs[i], &made->operations[i]));
  }
  return WEFT_OK;
}

weft_status weft_draft_pack(weft_draft *draft, weft_lanes_shape shape, const weft_plan **plan, size_t *bytes) {
  weft_plan *head = &draft->head;
  const int cells = shape.group_cells >= WEFT_PAIRED_FROM ? 2 : 1;
  const int lanes = cells * shape.team_size, in_warp = cells * 32 / shape.group_cells;
  const int granule = in_warp < lanes ? in_warp : lanes;
  head->program_lanes = lanes / granule * granule;
  /* One read of shared memory serves 16 numbers. */
  const int together = shape.on_chip && granule == in_warp && shape.group_cells < 16 ? 16 / shape.group_cells : 1;
  schedule schedules[WEFT_SCHEDULES];
  WEFT_TRY(make_schedule(draft, (weft_schedule_rules){SERIAL_WIDTH, 1, 1, false}, &schedules[WEFT_SCHEDULE_SERIAL]));
  WEFT_TRY(make_schedule(draft, (weft_schedule_rules){head->program_lanes, granule, together, true},
                         &schedules[WEFT_SCHEDULE_TEAM]));
  memcpy(head->team_programs, schedules[WEFT_SCHEDULE_TEAM].programs, sizeof head->team_programs);
  packer measured = {0}, p = {0};
  put_tables(draft, schedules, &measured);
  WEFT_CHECK(measured.size <= INT32_MAX, WEFT_ERROR_UNSUPPORTED, "the mechanism's plan would take more than 2 GiB");
  WEFT_NEW(&draft->pool, p.block, measured.size);
  put_tables(draft, schedules, &p);
  memcpy(p.block, head, sizeof *head);
  put_species(draft, p.block);
  *plan = (const weft_plan *)p.block;
  *bytes = p.size;
  return WEFT_OK;
}
