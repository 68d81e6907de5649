/* What the parts of the case reader share. */
#ifndef WEFT_IO_CASE_H
#define WEFT_IO_CASE_H

#include "lib/io/yaml.h"

#include <weft/case.h>

#define WEFT_KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Of hot regions, of heat sources, of probes and of boundaries. */
enum { WEFT_CASE_MAX_ITEMS = 1000 };

#define WEFT_TEMPERATURES ((weft_limits){100, 5000, " K"})
#define WEFT_LENGTHS ((weft_limits){1e-9, 1e6, " m"})
#define WEFT_DURATIONS ((weft_limits){1e-15, 1e6, " s"})

/* A case and the memory that it points to. */
typedef struct {
  weft_case setup;
  weft_pool pool;
  weft_mesh *file_mesh; /* while reading */
} weft_case_reader;

/* Puts the node's place before the message of a call that failed. */
weft_status weft_case_locate(const weft_yaml *node, weft_status status);

/* Fails unless `node` is NULL, or of that kind and within the limit. */
weft_status weft_case_check_items(const weft_yaml *node, weft_yaml_kind kind);

/* Reads the mixture's keys of the map `gas`. Without any, mass fractions that are already set stay. */
weft_status weft_case_read_mixture(weft_case_reader *reader, const weft_yaml *gas, double **mass_fractions);

/* The mesh, and then the boundaries. */
weft_status weft_case_read_domain(weft_case_reader *reader, const weft_yaml *root);

/* Hot regions, heat sources and probes. The domain and the time have been read. */
weft_status weft_case_read_places(weft_case_reader *reader, const weft_yaml *root);

#endif
