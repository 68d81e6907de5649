/* Writes a rank's cells for VTK, with raw binary arrays after the XML.
 *
 * Each cell has its own points, and is one Lagrange cell or many linear ones. The cells go through in batches that fit
 * the cache, each of which adds a stretch to every array. */
#include "lib/fem/cell.h"
#include "lib/io/vtk.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
  QUADRILATERAL = 9,
  HEXAHEDRON = 12,
  LAGRANGE_QUADRILATERAL = 70,
  LAGRANGE_HEXAHEDRON = 72,
  BATCH_POINTS = 16384
};

typedef struct {
  FILE *file;
  const weft_frozen_field *field;
  int dimension, size; /* of a cell, in points */
  int64_t point_count;
  int index_bytes;
  weft_line_matrix from_nodes, from_map;
  weft_space shape;          /* the field's, with the rule for hanging nodes that the output wants */
  int type, pieces, corners; /* VTK's type, its cells in one of ours, and the points of each */
  int order[8 * WEFT_CUBE];  /* those points */

  int64_t end;             /* of the arrays declared so far, from the start of the first */
  int64_t *column_offsets; /* of the arrays, like these: */
  int64_t positions, connectivity, ends, types;
  off_t start;
  bool lost; /* a seek has failed */

  double *scratch[2]; /* a cell's points, each with all columns */
  double *batch;      /* BATCH_POINTS for each column */
} piece;

/* VTK lists the vertices, then the inner points of each edge and each face, then the rest, with x fastest in each. An
 * entity has a letter a direction: at the low end, the high end, or between. */
static void list_points(int dimension, int count, int *order) {
  const char *entities = dimension == 2
                             ? "LLLHLLHHLLHL*LLH*L*HLL*L**L"
                             : "LLLHLLHHLLHLLLHHLHHHHLHH*LLH*L*HLL*L*LHH*H*HHL*HLL*HL*HH*LH*L**H***L**H***L**H***";
  for (; *entities; entities += 3)
    for (int k = 0; k < weft_power(count, dimension); k++) {
      bool belongs = true;
      for (int d = 0, rest = k; d < 3; d++, rest /= count)
        belongs = belongs && entities[d] == (rest % count == 0 ? 'L' : rest % count == count - 1 ? 'H' : '*');
      if (belongs) *order++ = k;
    }
}

static void add_scaled(double factor, const double *restrict x, size_t count, double *restrict y) {
#pragma omp simd
  for (size_t i = 0; i < count; i++) y[i] += factor * x[i];
}

/* Applies the matrix in each direction to scratch[0], whose points have `width` numbers, and returns the result. Many
 * rows only copy, so the zeros are skipped. */
static const double *interpolate(const piece *p, const weft_line_matrix *matrix, int width) {
  size_t below = (size_t)width, above = (size_t)weft_power(matrix->columns, p->dimension);
  for (int d = 0; d < p->dimension; d++, below *= (size_t)matrix->rows) {
    const double *from = p->scratch[d % 2];
    double *to = p->scratch[1 - d % 2];
    above /= (size_t)matrix->columns;
    memset(to, 0, above * (size_t)matrix->rows * below * sizeof *to);
    for (size_t high = 0; high < above; high++, from += (size_t)matrix->columns * below)
      for (int row = 0; row < matrix->rows; row++, to += below)
        for (int column = 0; column < matrix->columns; column++) {
          const double factor = matrix->entries[row * matrix->columns + column];
          if (fabs(factor) > 1e-15) add_scaled(factor, from + (size_t)column * below, below, to);
        }
  }
  return p->scratch[p->dimension % 2];
}

static void resolve_hanging(const piece *p, int32_t hanging) {
  const weft_frozen_field *field = p->field;
  const weft_cell_view view = {.space = &p->shape, .hanging = hanging};
  double values[WEFT_CUBE];
  for (int column = 0; column < field->block; column++) {
    for (int k = 0; k < field->shape.cell_size; k++) values[k] = p->scratch[0][k * field->block + column];
    weft_cell_resolve(&view, false, values);
    for (int k = 0; k < field->shape.cell_size; k++) p->scratch[0][k * field->block + column] = values[k];
  }
}

static void find_values(const piece *p, weft_local cell, double *to) {
  const weft_frozen_field *field = p->field;
  const size_t block = (size_t)field->block, size = (size_t)field->shape.cell_size;
  const double *entries = field->entries + field->cells[cell].first_entry * block;
  for (size_t k = 0; k < size; k++)
    memcpy(p->scratch[0] + k * block, entries + (size_t)field->cell_nodes[(size_t)cell * size + k] * block,
           block * sizeof *entries);
  if (field->cells[cell].hanging) resolve_hanging(p, field->cells[cell].hanging);
  const double *values = interpolate(p, &p->from_nodes, field->block);
  for (size_t column = 0; column < block; column++)
    for (size_t k = 0; k < (size_t)p->size; k++) to[column * BATCH_POINTS + k] = values[k * block + column];
}

static void find_positions(const piece *p, weft_local cell, double *to) {
  weft_geometry_nodes(&p->field->cells[cell].geometry, p->field->order, p->scratch[0]);
  memcpy(to, interpolate(p, &p->from_map, 3), (size_t)p->size * 3 * sizeof *to);
}

/* Writes the items from `first` on of an array of `total`. Its length in bytes stands before it. */
static void put_items(piece *p, int64_t array, int64_t total, int64_t first, int64_t count, int item_bytes,
                      const void *items) {
  const uint64_t length = (uint64_t)(total * item_bytes);
  p->lost |= fseeko(p->file, p->start + array + (first > 0 ? 8 + first * item_bytes : 0), SEEK_SET) != 0;
  if (first == 0) fwrite(&length, sizeof length, 1, p->file);
  fwrite(items, (size_t)item_bytes, (size_t)count, p->file);
}

static void set_index(const piece *p, int64_t place, int64_t index) {
  const int32_t narrow = (int32_t)index;
  if (p->index_bytes == sizeof narrow)
    memcpy((char *)p->batch + place * 4, &narrow, 4);
  else
    memcpy((char *)p->batch + place * 8, &index, 8);
}

static void put_cells(piece *p, int64_t first, int64_t count) {
  const int64_t pieces = p->pieces, uses = pieces * p->corners, total = p->field->cell_count;
  for (int64_t i = 0; i < count; i++)
    for (int k = 0; k < uses; k++) set_index(p, i * uses + k, (first + i) * p->size + p->order[k]);
  put_items(p, p->connectivity, total * uses, first * uses, count * uses, p->index_bytes, p->batch);
  for (int64_t i = 0; i < count * pieces; i++) set_index(p, i, first * uses + (i + 1) * p->corners);
  put_items(p, p->ends, total * pieces, first * pieces, count * pieces, p->index_bytes, p->batch);
  memset(p->batch, p->type, (size_t)(count * pieces));
  put_items(p, p->types, total * pieces, first * pieces, count * pieces, 1, p->batch);
}

static void put_batch(piece *p, weft_local first, weft_local count) {
  const weft_frozen_field *field = p->field;
  const int64_t size = p->size, first_point = first * size, points = count * size;
  for (weft_local i = 0; i < count; i++) find_values(p, first + i, p->batch + i * size);
  for (int column = 0; column < field->block; column++)
    if (field->names[column])
      put_items(p, p->column_offsets[column], p->point_count, first_point, points, 8,
                p->batch + (size_t)column * BATCH_POINTS);
  for (weft_local i = 0; i < count; i++) find_positions(p, first + i, p->batch + 3 * size * i);
  put_items(p, p->positions, p->point_count, first_point, points, 24, p->batch);
  put_cells(p, first, count);
}

/* Returns the array's offset. */
static int64_t declare(piece *p, const char *type, const char *name, int components, int64_t bytes) {
  const int64_t offset = p->end;
  fprintf(p->file,
          "<DataArray type=\"%s\" NumberOfComponents=\"%d\" format=\"appended\" offset=\"%" PRId64 "\" Name=\"", type,
          components, offset);
  weft_vtk_put_text(p->file, name);
  fputs("\"/>\n", p->file);
  p->end += 8 + bytes;
  return offset;
}

static void put_xml(piece *p) {
  const weft_frozen_field *field = p->field;
  const int64_t points = p->point_count, cells = (int64_t)field->cell_count * p->pieces;
  const char *index_type = p->index_bytes == 4 ? "Int32" : "Int64";
  weft_vtk_put_header(p->file, "UnstructuredGrid");
  fprintf(p->file,
          "<UnstructuredGrid>\n<Piece NumberOfPoints=\"%" PRId64 "\" NumberOfCells=\"%" PRId64 "\">\n<PointData>\n",
          points, cells);
  for (int column = 0; column < field->block; column++)
    if (field->names[column]) p->column_offsets[column] = declare(p, "Float64", field->names[column], 1, 8 * points);
  fputs("</PointData>\n<Points>\n", p->file);
  p->positions = declare(p, "Float64", "Points", 3, 24 * points);
  fputs("</Points>\n<Cells>\n", p->file);
  p->connectivity = declare(p, index_type, "connectivity", 1, p->index_bytes * cells * p->corners);
  p->ends = declare(p, index_type, "offsets", 1, p->index_bytes * cells);
  p->types = declare(p, "UInt8", "types", 1, cells);
  fputs("</Cells>\n</Piece>\n</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_", p->file);
  p->start = ftello(p->file);
}

static weft_rule even_points(int count) {
  weft_rule rule = {count};
  for (int i = 0; i < count; i++) rule.points[i] = 2.0 * i / (count - 1) - 1;
  return rule;
}

/* Returns the points of a line. */
static weft_rule choose_lagrange(piece *p) {
  const int count = p->shape.nodes.count > p->field->order ? p->shape.nodes.count : p->field->order + 1;
  p->type = p->dimension == 2 ? LAGRANGE_QUADRILATERAL : LAGRANGE_HEXAHEDRON;
  p->pieces = 1;
  p->corners = weft_power(count, p->dimension);
  list_points(p->dimension, count, p->order);
  return even_points(count);
}

/* A node that hangs takes its value from the coarser neighbour's linear cell, so that no gap opens between the two. */
static void hang_linearly(weft_space *shape) {
  const double *nodes = shape->nodes.points;
  const int n = shape->nodes.count;
  memset(shape->half.entries, 0, sizeof shape->half.entries);
  for (int i = 0, below = 0; i < n; i++) {
    const double at = (nodes[i] - 1) / 2;
    while (nodes[below + 1] < at) below++;
    const double share = (at - nodes[below]) / (nodes[below + 1] - nodes[below]);
    shape->half.entries[i * n + below] = 1 - share;
    shape->half.entries[i * n + below + 1] = share;
  }
}

static weft_rule choose_linear(piece *p) {
  const int n = p->shape.nodes.count;
  int corners[8] = {0}, *next = p->order;
  p->type = p->dimension == 2 ? QUADRILATERAL : HEXAHEDRON;
  p->pieces = weft_power(n - 1, p->dimension);
  p->corners = 1 << p->dimension;
  list_points(p->dimension, 2, corners);
  for (int k = 0; k < p->pieces; k++) {
    const int lowest = k % (n - 1) + n * (k / (n - 1) % (n - 1) + n * (k / (n - 1) / (n - 1)));
    for (int c = 0; c < p->corners; c++)
      *next++ = lowest + (corners[c] & 1) + n * ((corners[c] >> 1 & 1) + n * (corners[c] >> 2));
  }
  hang_linearly(&p->shape);
  return p->shape.nodes;
}

static weft_status prepare(piece *p, weft_pool *pool) {
  const weft_frozen_field *field = p->field;
  p->shape = field->shape;
  const weft_rule points = field->linear ? choose_linear(p) : choose_lagrange(p),
                  map_nodes = even_points(field->order + 1);
  p->size = weft_power(points.count, p->dimension);
  p->point_count = (int64_t)field->cell_count * p->size;
  p->index_bytes = 8 * p->point_count <= INT32_MAX ? 4 : 8;
  p->from_nodes = weft_basis_values(&field->shape.nodes, points.count, points.points);
  p->from_map = weft_basis_values(&map_nodes, points.count, points.points);
  const size_t width = field->block > 8 ? (size_t)field->block : 8; /* a point is in up to 8 cells */
  WEFT_NEW(pool, p->column_offsets, field->block);
  for (int i = 0; i < 2; i++) WEFT_NEW(pool, p->scratch[i], width * (size_t)p->size + WEFT_MAX_MAP);
  WEFT_NEW(pool, p->batch, width * BATCH_POINTS);
  return WEFT_OK;
}

weft_status weft_vtk_put_piece(FILE *file, const weft_frozen_field *field) {
  piece p = {file, field, field->shape.dimension};
  weft_pool pool = {0};
  const weft_status status = prepare(&p, &pool);
  if (status == WEFT_OK) {
    put_xml(&p);
    const weft_local batch = BATCH_POINTS / p.size;
    for (weft_local first = 0; first < field->cell_count && !p.lost && !ferror(file); first += batch)
      put_batch(&p, first, field->cell_count - first < batch ? field->cell_count - first : batch);
    fputs("\n</AppendedData>\n</VTKFile>\n", file); /* the last array was written last */
  }
  weft_pool_free(&pool);
  return p.lost ? WEFT_ERROR_OUTPUT : status;
}
