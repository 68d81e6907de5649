/* The shapes of hot regions and heat sources. */
#include <math.h>
#include <weft/case.h>

double weft_zone_distance(const weft_zone *zone, const double point[3]) {
  double square = 0;
  for (int d = 0; d < 3; d++) {
    double offset = zone->endless[d] ? 0 : point[d] - zone->centre[d];
    if (zone->period[d] > 0) offset = remainder(offset, zone->period[d]);
    square += offset * offset;
  }
  return sqrt(square);
}

double weft_zone_weight(const weft_zone *zone, const double point[3]) {
  const double r = weft_zone_distance(zone, point);
  if (zone->edge == 0) return exp(-r * r / (zone->radius * zone->radius));
  return 1 / (1 + exp(2 * (r - zone->radius) / zone->edge));
}

const weft_zone *weft_case_ignition(const weft_case *setup) {
  if (setup->hot_region_count > 0) return &setup->hot_regions->zone;
  return setup->heat_source_count > 0 ? &setup->heat_sources->zone : NULL;
}
