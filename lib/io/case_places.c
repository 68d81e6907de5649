/* Reads what a case puts somewhere in its mesh: hot regions, heat sources and probes. */
#include "lib/io/case.h"
#include "lib/io/text.h"

#include <math.h>
#include <string.h>

static const weft_limits energies = {1e-15, 1e12, " J"};

static bool is_any(const weft_yaml *point, int direction) { return strcmp(point->items[direction].text, "any") == 0; }

static weft_status read_point(const weft_box *box, const weft_yaml *node, bool takes_any, double point[3]) {
  WEFT_YAML_CHECK(node->kind == WEFT_YAML_LIST && node->count == box->dimension, node,
                  "`%s` must be a list of %d coordinates%s", node->name, box->dimension,
                  weft_yaml_list_hint(node, box->dimension));
  for (int d = 0; d < box->dimension; d++) {
    if (takes_any && is_any(node, d)) {
      point[d] = (box->lower[d] + box->upper[d]) / 2;
      continue;
    }
    WEFT_TRY(weft_yaml_number(&node->items[d], &point[d]));
    const double rounding = 1e-12 * (box->upper[d] - box->lower[d]);
    WEFT_YAML_CHECK(point[d] >= box->lower[d] - rounding && point[d] <= box->upper[d] + rounding, node,
                    "`%s` has %c = %g, outside the mesh, which spans %g to %g m", node->name, 'x' + d, point[d],
                    box->lower[d], box->upper[d]);
  }
  return WEFT_OK;
}

static weft_status check_resolved(const weft_case *setup, const weft_yaml *node, double length, int direction) {
  const double spacing =
      ldexp(setup->box.upper[direction] / setup->box.cells[direction] / setup->degree, -setup->refinements);
  WEFT_YAML_CHECK(!node || length >= spacing, node,
                  "`%s` is %g m, and falls between the finest nodes, which are %g m apart; use more cells or "
                  "refinements",
                  node->key, length, spacing);
  return WEFT_OK;
}

static weft_status read_zone(const weft_case *setup, const weft_yaml *node, weft_zone *zone) {
  const weft_yaml *centre = NULL;
  WEFT_TRY(weft_yaml_require(node, "centre", &centre));
  WEFT_TRY(read_point(&setup->box, centre, true, zone->centre));
  for (int d = 0; d < setup->box.dimension; d++) zone->endless[d] = is_any(centre, d);
  WEFT_TRY(weft_yaml_required(node, "radius", WEFT_LENGTHS, &zone->radius));
  WEFT_TRY(weft_yaml_optional(node, "edge", (weft_limits){WEFT_LENGTHS.least, zone->radius, " m"}, &zone->edge));
  for (int d = 0; !setup->mesh_file && d < setup->box.dimension; d++) {
    if (zone->endless[d]) continue;
    if (setup->box.periodic[d]) zone->period[d] = setup->box.upper[d];
    WEFT_TRY(check_resolved(setup, weft_yaml_find(node, "radius"), zone->radius, d));
    WEFT_TRY(check_resolved(setup, weft_yaml_find(node, "edge"), zone->edge, d));
  }
  return WEFT_OK;
}

static weft_status read_hot_region(const weft_case *setup, const weft_yaml *node, weft_hot_region *region) {
  WEFT_TRY(weft_yaml_check_keys(node, WEFT_KEYS("centre", "radius", "edge", "temperature", "burnt")));
  WEFT_TRY(read_zone(setup, node, &region->zone));
  WEFT_TRY(weft_yaml_boolean(weft_yaml_find(node, "burnt"), &region->burnt));
  WEFT_YAML_CHECK(region->burnt == !weft_yaml_find(node, "temperature"), node,
                  "a hot region needs either a `temperature` or `burnt: true`");
  const weft_limits hotter = {setup->temperature, WEFT_TEMPERATURES.most, " K"};
  return weft_yaml_optional(node, "temperature", hotter, &region->temperature);
}

/* The integral of the weight over all space, in the directions in which the zone ends. */
static double zone_volume(const weft_zone *zone, int dimension) {
  int directions = 0;
  for (int d = 0; d < dimension; d++) directions += !zone->endless[d];
  if (directions == 0) return weft_zone_weight(zone, zone->centre);
  if (zone->edge == 0) return pow(sqrt(M_PI) * zone->radius, directions);
  /* By parts: the volume of a ball of radius r, times the weight's slope, which is a narrow bump. */
  enum { POINTS = 4000 };
  const double from = fmax(0, zone->radius - 20 * zone->edge), step = (zone->radius + 20 * zone->edge - from) / POINTS;
  const double unit_balls[] = {2, M_PI, 4 * M_PI / 3};
  double sum = 0;
  for (int i = 0; i < POINTS; i++) {
    const double r = from + (i + 0.5) * step;
    sum += pow(r, directions) / (2 * zone->edge * pow(cosh((r - zone->radius) / zone->edge), 2));
  }
  return unit_balls[directions - 1] * sum * step;
}

static weft_status read_heat_source(const weft_case *setup, const weft_yaml *node, weft_heat_source *source) {
  double energy = 0, duration = 0;
  WEFT_TRY(weft_yaml_check_keys(node, WEFT_KEYS("centre", "radius", "edge", "energy", "start", "duration")));
  WEFT_TRY(read_zone(setup, node, &source->zone));
  WEFT_TRY(weft_yaml_required(node, "energy", energies, &energy));
  WEFT_TRY(weft_yaml_optional(node, "start", (weft_limits){0, WEFT_DURATIONS.most, " s"}, &source->start));
  const weft_limits durations = {fmax(WEFT_DURATIONS.least, 1e-9 * source->start), WEFT_DURATIONS.most, " s"};
  WEFT_TRY(weft_yaml_required(node, "duration", durations, &duration));
  source->end = source->start + duration;
  source->power = energy / duration / zone_volume(&source->zone, setup->box.dimension);
  return WEFT_OK;
}

static weft_status read_probe(weft_case_reader *reader, const weft_yaml *node, weft_probe *probe) {
  WEFT_YAML_CHECK(*node->key, node, "a probe needs a name");
  WEFT_TRY(read_point(&reader->setup.box, node, false, probe->point));
  return weft_text_keep(&reader->pool, node->key, &probe->name);
}

weft_status weft_case_read_places(weft_case_reader *reader, const weft_yaml *root) {
  weft_case *setup = &reader->setup;
  const weft_yaml *regions = weft_yaml_find(root, "hot-regions"), *sources = weft_yaml_find(root, "heat-sources"),
                  *probes = weft_yaml_find(root, "probes");
  WEFT_TRY(weft_case_check_items(regions, WEFT_YAML_LIST));
  WEFT_TRY(weft_case_check_items(sources, WEFT_YAML_LIST));
  WEFT_TRY(weft_case_check_items(probes, WEFT_YAML_MAP));
  WEFT_NEW(&reader->pool, setup->hot_regions, regions ? regions->count : 0);
  WEFT_NEW(&reader->pool, setup->heat_sources, sources ? sources->count : 0);
  WEFT_NEW(&reader->pool, setup->probes, probes ? probes->count : 0);
  for (int i = 0; regions && i < regions->count; setup->hot_region_count = ++i)
    WEFT_TRY(read_hot_region(setup, &regions->items[i], &setup->hot_regions[i]));
  for (int i = 0; sources && i < sources->count; setup->heat_source_count = ++i)
    WEFT_TRY(read_heat_source(setup, &sources->items[i], &setup->heat_sources[i]));
  for (int i = 0; probes && i < probes->count; setup->probe_count = ++i)
    WEFT_TRY(read_probe(reader, &probes->items[i], &setup->probes[i]));
  return WEFT_OK;
}
