/* Every reader of files, with what follows it. */
#include "tests/io/readers.h"

#include "apps/weft/trace.h"
#include "lib/cell/plan.h"
#include "lib/runtime/trace/format.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <weft.h>

const char reader_input[] = "rank-0.events"; /* only the reader of traces minds the name */

static weft_mechanism *gas;
static weft_mesh *box;

static weft_status read_mechanism(weft_context *context) {
  weft_mechanism *mechanism = NULL;
  WEFT_TRY(weft_mechanism_read(context, reader_input, "zoo", &mechanism));
  weft_draft draft = {.mechanism = mechanism};
  const weft_status status = weft_draft_compile(&draft);
  weft_draft_free(&draft);
  weft_mechanism_destroy(mechanism);
  return status;
}

static weft_status read_table(weft_context *context) {
  (void)context;
  weft_gas_table *table = NULL;
  WEFT_TRY(weft_gas_table_read(gas, reader_input, 1, WEFT_CONSTANT_PRESSURE, &table));
  weft_gas_table_destroy(table);
  return WEFT_OK;
}

static weft_status read_case(weft_context *context) {
  weft_case *setup = NULL;
  WEFT_TRY(weft_case_read(context, reader_input, &setup));
  weft_case_destroy(setup);
  return WEFT_OK;
}

/* Refines the first cell. */
static weft_status refine(weft_mesh **mesh) {
  weft_mark *marks = calloc((size_t)weft_mesh_local_cell_count(*mesh), sizeof *marks);
  WEFT_CHECK(marks, WEFT_ERROR_MEMORY, "out of memory");
  *marks = WEFT_REFINE;
  weft_mesh *finer = NULL;
  const weft_status status = weft_mesh_adapt(*mesh, marks, &finer);
  free(marks);
  weft_mesh_destroy(*mesh);
  *mesh = finer;
  return status;
}

/* p4est trusts the trees, so a wrong one shows when cells are balanced and nodes numbered. */
static weft_status read_mesh(weft_context *context) {
  weft_mesh *mesh = NULL;
  weft_space *space = NULL;
  WEFT_TRY(weft_mesh_read_gmsh(context, reader_input, &mesh));
  WEFT_TRY(refine(&mesh));
  WEFT_TRY(refine(&mesh));
  const weft_status status = weft_space_create(mesh, 2, &space);
  weft_space_destroy(space);
  weft_mesh_destroy(mesh);
  return status;
}

static weft_status read_matrix(weft_context *context) {
  weft_market_header header;
  weft_matrix *matrix = NULL;
  WEFT_TRY(weft_market_read_header(context, reader_input, &header));
  if (header.rows > 10000 || header.columns > 10000) return WEFT_OK; /* empty rows are allowed, and take time */
  WEFT_TRY(
      weft_market_read_matrix(context, reader_input, header.is_complex ? WEFT_COMPLEX_DOUBLE : WEFT_FLOAT, &matrix));
  weft_matrix_destroy(matrix);
  return WEFT_OK;
}

/* A checkpoint, and what it needs or gives. */
typedef struct {
  weft_checkpoint *checkpoint;
  weft_mesh *mesh;
  weft_space *space;
  weft_vector *field;
} state;

static weft_status make_field(state *s) {
  WEFT_TRY(weft_space_create(s->mesh, 1, &s->space));
  return weft_vector_create(weft_space_layout(s->space), 2, &s->field);
}

static weft_status save(weft_context *context, state *s) {
  const weft_box square = {.dimension = 2, .cells = {2, 1}, .upper = {1, 1}};
  WEFT_TRY(weft_mesh_create_box(context, &square, &box));
  WEFT_TRY(weft_mesh_create_box(context, &square, &s->mesh));
  WEFT_TRY(refine(&s->mesh));
  WEFT_TRY(make_field(s));
  WEFT_TRY(weft_checkpoint_create(s->space, &s->checkpoint));
  WEFT_TRY(weft_checkpoint_put_field(s->checkpoint, "u", s->field));
  WEFT_TRY(weft_checkpoint_put_numbers(s->checkpoint, "clock", 2, (const double[]){1, 2}));
  WEFT_TRY(weft_checkpoint_put_text(s->checkpoint, "note", "text"));
  return weft_checkpoint_save(s->checkpoint, "state.h5");
}

static weft_status restore(weft_context *context, state *s) {
  const double *numbers = NULL;
  const char *text = NULL;
  int count = 0;
  WEFT_TRY(weft_checkpoint_open(context, reader_input, &s->checkpoint));
  WEFT_TRY(weft_checkpoint_get_numbers(s->checkpoint, "clock", &count, &numbers));
  WEFT_TRY(weft_checkpoint_get_text(s->checkpoint, "note", &text));
  WEFT_TRY(weft_checkpoint_get_mesh(s->checkpoint, box, &s->mesh));
  WEFT_TRY(make_field(s));
  return weft_checkpoint_get_field(s->checkpoint, "u", s->space, s->field);
}

static weft_status with_state(weft_context *context, weft_status (*use)(weft_context *, state *)) {
  state s = {0};
  const weft_status status = use(context, &s);
  weft_checkpoint_destroy(s.checkpoint);
  weft_vector_destroy(s.field);
  weft_space_destroy(s.space);
  weft_mesh_destroy(s.mesh);
  return status;
}

static weft_status read_checkpoint(weft_context *context) { return with_state(context, restore); }

static weft_status draw(const tally *sums) {
  json_t *summary = summarise_trace(sums);
  WEFT_CHECK(summary, WEFT_ERROR_OUTPUT, "a trace that was read has no summary");
  FILE *out = fopen("/dev/null", "w");
  if (out) draw_trace(sums, summary, out);
  if (out) fclose(out);
  json_decref(summary);
  return WEFT_OK;
}

static weft_status read_trace(weft_context *context) {
  (void)context;
  weft_trace_reader *reader = NULL;
  tally sums = {0};
  WEFT_TRY(weft_trace_open(".", &reader));
  int64_t to = weft_trace_get_contents(reader)->length;
  weft_status status = tally_trace(reader, 0, to, &sums);
  if (status == WEFT_OK) status = draw(&sums);
  free_tally(&sums);
  weft_trace_close(reader);
  WEFT_TRY(status);
  WEFT_TRY(weft_trace_export(".", ".", 0, &to));
  json_error_t error;
  json_t *events = json_load_file("perfetto.json", 0, &error);
  WEFT_CHECK(events, WEFT_ERROR_OUTPUT, "perfetto.json is no JSON: %s", error.text);
  json_decref(events);
  return WEFT_OK;
}

static void put_block(FILE *file, weft_trace_block block, const void *bytes) {
  fwrite(&block, sizeof block, 1, file);
  fwrite(bytes, block.size, 1, file);
}

/* A phase with two tasks, and a message from the rank to itself. */
static weft_status write_trace(void) {
  static const char names[][16] = {"phases", "messages", "CPU 0", "<\"Zündung\">", "step"};
  static const weft_trace_record records[] = {
      {110, .name = 2, .kind = WEFT_EVENT_PHASE_BEGIN},
      {900, .name = 2, .kind = WEFT_EVENT_PHASE_END},
      {200, 8, .name = 1, .kind = WEFT_EVENT_RECEIVE_BEGIN},
      {210, 8, .name = 1, .kind = WEFT_EVENT_SEND_BEGIN},
      {400, 8, .name = 1, .kind = WEFT_EVENT_SEND_END},
      {410, 8, .name = 1, .kind = WEFT_EVENT_RECEIVE_END},
      {120, 100, .name = 1, .phase = 2, .kind = WEFT_EVENT_TASK_BEGIN, .communicates = 1},
      {300, 500, .name = 2, .kind = WEFT_EVENT_TASK_BEGIN}};
  static const uint32_t firsts[] = {0, 2, 6, 8};
  weft_trace_header header = {{0}, WEFT_TRACE_VERSION, 0, 1, 3, 1, {100, 0}, {1000, 900}};
  memcpy(header.magic, WEFT_TRACE_MAGIC, sizeof header.magic);
  FILE *file = fopen("run.events", "wb");
  WEFT_CHECK(file, WEFT_ERROR_OUTPUT, "cannot write a trace: %m");
  fwrite(&header, sizeof header, 1, file);
  for (uint32_t i = 0; i < 3; i++) put_block(file, (weft_trace_block){WEFT_BLOCK_LANE, i, i, 16}, names[i]);
  for (uint32_t i = 1; i < 3; i++) put_block(file, (weft_trace_block){WEFT_BLOCK_NAME, i, 0, 16}, names[2 + i]);
  for (uint32_t i = 0; i < 3; i++)
    put_block(file,
              (weft_trace_block){WEFT_BLOCK_RECORDS, i, 0, (firsts[i + 1] - firsts[i]) * (uint32_t)sizeof *records},
              records + firsts[i]);
  WEFT_CHECK(fclose(file) == 0, WEFT_ERROR_OUTPUT, "cannot write a trace: %m");
  return WEFT_OK;
}

const file_reader readers[] = {{"mechanism", {"zoo.yaml"}, read_mechanism},
                               {"table", {"table.csv"}, read_table},
                               {"gmsh", {"strip.msh", "corner.msh"}, read_mesh, true},
                               {"market", {"sparse.mtx", "dense.mtx"}, read_matrix, true},
                               {"checkpoint", {"state.h5"}, read_checkpoint, true},
                               {"trace", {"run.events"}, read_trace},
                               {"case", {"case.yaml"}, read_case}};
const int reader_count = sizeof readers / sizeof *readers;

weft_status readers_prepare(weft_context *context, const char *source_tree) {
  static const char *const files[] = {"cell/data/zoo.yaml",    "cell/data/zoo-more.yaml", "io/samples/gas.yaml",
                                      "io/samples/case.yaml",  "io/samples/table.csv",    "io/samples/strip.msh",
                                      "io/samples/corner.msh", "io/samples/sparse.mtx",   "io/samples/dense.mtx"};
  for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/tests/%s", source_tree, files[i]);
    remove(basename(path));
    WEFT_CHECK(symlink(path, basename(path)) == 0, WEFT_ERROR_OUTPUT, "cannot link to %s: %m", path);
  }
  WEFT_TRY(weft_mechanism_read(NULL, "gas.yaml", NULL, &gas));
  WEFT_TRY(write_trace());
  return context ? with_state(context, save) : WEFT_OK;
}

void readers_release(void) {
  weft_mesh_destroy(box);
  weft_mechanism_destroy(gas);
}

weft_status reader_try(const file_reader *reader, weft_context *context, const void *bytes, size_t size, bool *taken) {
  remove(reader_input); /* some file systems write a file out when it is cut to nothing */
  FILE *file = fopen(reader_input, "wb");
  WEFT_CHECK(file, WEFT_ERROR_OUTPUT, "cannot write %s: %m", reader_input);
  const bool written = fwrite(bytes, 1, size, file) == size;
  WEFT_CHECK(fclose(file) == 0 && written, WEFT_ERROR_OUTPUT, "cannot write %s: %m", reader_input);
  weft_error_set("%s", "");
  const weft_status status = reader->read(context);
  *taken = status == WEFT_OK;
  const bool refused = status == WEFT_ERROR_INPUT || status == WEFT_ERROR_UNSUPPORTED;
  WEFT_CHECK(*taken || (refused && *weft_error_message()), WEFT_ERROR_RUNTIME, "the %s reader gave status %d: %s",
             reader->name, status, weft_error_message());
  return WEFT_OK;
}
