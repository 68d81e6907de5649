/* A form's operator at a lower degree. Its coefficients are means of the stored ones, since the application's function
 * may be gone, and may vary in ways that fewer points would miss. */
#include "lib/fem/multigrid/degrees.h"
#include "lib/fem/rules.h"
#include "lib/fem/slots.h"
#include "lib/runtime/ranks.h"

#include <math.h>

/* Each point stands for an interval as long as its weight. Row i has the shares of `from` in that of point i. */
static weft_line_matrix overlaps(const weft_rule *from, const weft_rule *to) {
  weft_line_matrix shares = {to->count, from->count};
  double ends[2][WEFT_LINE + 1] = {{0}};
  for (int i = 0; i < to->count; i++) ends[0][i + 1] = ends[0][i] + to->weights[i];
  for (int j = 0; j < from->count; j++) ends[1][j + 1] = ends[1][j] + from->weights[j];
  for (int i = 0; i < to->count; i++)
    for (int j = 0; j < from->count; j++)
      shares.entries[i * from->count + j] =
          fmax(0, fmin(ends[0][i + 1], ends[1][j + 1]) - fmax(ends[0][i], ends[1][j])) / to->weights[i];
  return shares;
}

typedef struct {
  const weft_form_operator *high, *low;
  weft_local *low_slots;
} averaging;

static weft_status average_cells(void *data, int part, weft_local first, weft_local end) {
  const averaging *a = data;
  const weft_form_operator *high = a->high, *low = a->low;
  const weft_rule from = weft_quadrature_rule(high->space, high->form.quadrature);
  const weft_rule to = weft_quadrature_rule(low->space, low->form.quadrature);
  const weft_line_matrix shares = overlaps(&from, &to);
  const weft_space_part *cells = &high->space->parts[part];
  const int dimension = high->space->dimension, high_group = cells->plan.group;
  const int low_group = low->space->parts[part].plan.group;
  for (weft_local slot = first; slot < end; slot++)
    for (int which = 0; which < 2 && cells->leaves[slot] >= 0; which++) {
      const double *given = weft_form_coefficients(high, part, slot);
      double *means = weft_form_coefficients(low, part, a->low_slots[cells->leaves[slot]]), values[WEFT_CUBE];
      for (int k = 0; k < weft_power(from.count, dimension); k++)
        values[k] = given[(k * WEFT_TRANSPORT_COEFFICIENTS + which) * high_group];
      weft_tensor_apply_all(dimension, &shares, false, values);
      for (int k = 0; k < weft_power(to.count, dimension); k++)
        means[(k * WEFT_TRANSPORT_COEFFICIENTS + which) * low_group] = values[k];
    }
  return WEFT_OK;
}

static weft_status average(const weft_form_operator *high, const weft_form_operator *low) {
  weft_pool pool = {0};
  averaging a = {high, low};
  WEFT_TRY(weft_space_find_slots(low->space, &pool, &a.low_slots));
  const weft_status status = weft_space_for_slots(high->space, 256, average_cells, &a);
  weft_pool_free(&pool);
  return status;
}

/* Gauss points, since any rule of the high degree is exact on the low one's functions, and Lobatto's would not be. */
weft_status weft_form_lower_degree(const weft_space *top, const weft_form_operator *high, weft_space **space,
                                   weft_operator **low) {
  weft_form form = high->form;
  form.quadrature = WEFT_QUADRATURE_GAUSS;
  WEFT_TRY(weft_space_create_lower(top, weft_lower_nodes(high->space->nodes.count) - 1, space));
  WEFT_TRY(weft_form_create_operator(*space, &form, low));
  const weft_form_operator *made = NULL;
  WEFT_TRY(weft_form_operator_of(__func__, *low, &made));
  return form.coefficients ? weft_agree(high->space->context, average(high, made)) : WEFT_OK;
}
