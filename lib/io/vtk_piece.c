/* Writes a rank's cells as VTK Lagrange cells, with raw binary arrays after the XML.
 *
 * VTK's points are evenly spaced, so fields are interpolated to them, which loses nothing. Each cell has its own. */
#include "lib/fem/cell.h"
#include "lib/io/vtk.h"

#include <inttypes.h>

enum { LAGRANGE_QUADRILATERAL = 70, LAGRANGE_HEXAHEDRON = 72 };

typedef struct {
  FILE *file;
  weft_rule points;
  int size; /* of a cell, in points */
  weft_line_matrix basis;
  int column;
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

static weft_status put_values(const weft_cell_view *cell, void *data) {
  const piece *p = data;
  double values[WEFT_CUBE];
  weft_cell_read(cell, p->column, values);
  weft_tensor_apply_all(cell->space->dimension, &p->basis, false, values);
  fwrite(values, sizeof *values, (size_t)p->size, p->file);
  return WEFT_OK;
}

static weft_status put_points(const weft_cell_view *cell, void *data) {
  const piece *p = data;
  for (int k = 0; k < p->size; k++) {
    const weft_map_point point = weft_cell_point(cell, &p->points, k, NULL);
    fwrite(point.position, sizeof point.position, 1, p->file);
  }
  return WEFT_OK;
}

static void put_length(FILE *file, uint64_t bytes) { fwrite(&bytes, sizeof bytes, 1, file); }

static void put_cells(const piece *p, int dimension, int64_t count) {
  int order[WEFT_CUBE] = {0};
  list_points(dimension, p->points.count, order);
  put_length(p->file, 8 * count * p->size);
  for (int64_t cell = 0; cell < count; cell++) {
    int64_t points[WEFT_CUBE];
    for (int k = 0; k < p->size; k++) points[k] = cell * p->size + order[k];
    fwrite(points, sizeof *points, (size_t)p->size, p->file);
  }
  put_length(p->file, 8 * count);
  for (int64_t end = p->size; end <= count * p->size; end += p->size) fwrite(&end, sizeof end, 1, p->file);
  put_length(p->file, count);
  for (int64_t cell = 0; cell < count; cell++)
    fputc(dimension == 2 ? LAGRANGE_QUADRILATERAL : LAGRANGE_HEXAHEDRON, p->file);
}

static void declare(FILE *file, const char *type, const char *name, int components, int64_t bytes, int64_t *offset) {
  fprintf(file, "<DataArray type=\"%s\" NumberOfComponents=\"%d\" format=\"appended\" offset=\"%" PRId64 "\" Name=\"",
          type, components, *offset);
  weft_vtk_put_text(file, name);
  fputs("\"/>\n", file);
  *offset += 8 + bytes;
}

static void put_xml(FILE *file, const weft_vtk_field *field, int64_t cells, int64_t points) {
  int64_t offset = 0;
  weft_vtk_put_header(file, "UnstructuredGrid");
  fprintf(file,
          "<UnstructuredGrid>\n<Piece NumberOfPoints=\"%" PRId64 "\" NumberOfCells=\"%" PRId64 "\">\n<PointData>\n",
          points, cells);
  for (int column = 0; column < weft_vector_block(field->u); column++)
    if (field->names[column]) declare(file, "Float64", field->names[column], 1, 8 * points, &offset);
  fputs("</PointData>\n<Points>\n", file);
  declare(file, "Float64", "Points", 3, 24 * points, &offset);
  fputs("</Points>\n<Cells>\n", file);
  declare(file, "Int64", "connectivity", 1, 8 * points, &offset);
  declare(file, "Int64", "offsets", 1, 8 * cells, &offset);
  declare(file, "UInt8", "types", 1, cells, &offset);
  fputs("</Cells>\n</Piece>\n</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_", file);
}

weft_status weft_vtk_put_piece(FILE *file, const weft_vtk_field *field) {
  const weft_space *space = field->space;
  const int order = space->mesh->coarse->order, count = space->nodes.count > order ? space->nodes.count : order + 1;
  piece p = {file, {count}, weft_power(count, space->dimension)};
  for (int i = 0; i < count; i++) p.points.points[i] = 2.0 * i / (count - 1) - 1;
  p.basis = weft_basis_values(&space->nodes, count, p.points.points);
  const int64_t cells = space->mesh->leaf_count, points = cells * p.size;

  put_xml(file, field, cells, points);
  for (p.column = 0; p.column < weft_vector_block(field->u); p.column++) {
    if (!field->names[p.column]) continue;
    put_length(file, 8 * points);
    WEFT_TRY(weft_space_visit(space, field->u, WEFT_READ, put_values, &p));
  }
  put_length(file, 24 * points);
  WEFT_TRY(weft_space_visit(space, NULL, WEFT_READ, put_points, &p));
  put_cells(&p, space->dimension, cells);
  fputs("\n</AppendedData>\n</VTKFile>\n", file);
  return WEFT_OK;
}
