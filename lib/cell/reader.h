/* What the parts of the mechanism reader share. */
#ifndef WEFT_CELL_READER_H
#define WEFT_CELL_READER_H

#include "lib/cell/mechanism.h"
#include "lib/cell/units.h"

enum { WEFT_MAX_FILES = 64, WEFT_MAX_SECTIONS = 256 /* that species, or reactions, are taken from */ };

/* What the check for duplicates needs to know of a reaction. */
typedef struct {
  const weft_yaml *node;
  bool duplicate;
} weft_reaction_origin;

typedef struct {
  weft_context *context;
  weft_mechanism *mechanism;
  weft_pool pool; /* of what is needed only while reading */
  const weft_yaml *files[WEFT_MAX_FILES];
  const char *file_names[WEFT_MAX_FILES]; /* as the phase gives them */
  int file_count;
  bool failed_together; /* in a collective call, so the ranks have agreed already */
  bool elements_listed, skip_elements, skip_third_bodies;
  weft_reaction_origin *origins;
} weft_reader;

/* A list of species, reactions or elements, without its leading `units` item. */
typedef struct {
  const weft_yaml *items;
  int count;
  weft_units units;
} weft_section;

/* Finds the section "NAME" or "FILE/NAME", which `node` asks for. */
weft_status weft_reader_section(weft_reader *reader, const weft_yaml *node, const char *name, weft_section *section);

/* Reads the phase's elements and species. */
weft_status weft_read_species(weft_reader *reader, const weft_yaml *phase);

/* Reads the `thermo` map of a species. */
weft_status weft_read_thermo(weft_pool *pool, const weft_yaml *node, weft_units units, weft_species *species);

/* Reads the `transport` map of the species `node`. What is wrong with it goes to the mechanism's `transport_problem`.
 */
weft_status weft_read_transport(weft_mechanism *mechanism, const weft_yaml *node, weft_species *species);

/* Appends a reaction. With `declared_only`, one with a species that the phase lacks is passed over. */
weft_status weft_read_reaction(weft_reader *reader, const weft_yaml *node, weft_units units, bool declared_only);

/* Reads the rate of a reaction whose law and orders are known. */
weft_status weft_read_rate(weft_pool *pool, const weft_yaml *node, weft_units units, weft_reaction *reaction);

/* Refuses two reactions that are the same, unless both say so. */
weft_status weft_check_duplicates(weft_reader *reader);

/* An equation, with its species still as names. */
typedef struct {
  struct {
    const char *names[WEFT_MAX_PARTICIPANTS];
    double coefficients[WEFT_MAX_PARTICIPANTS];
    int count;
    bool third_body;     /* + M */
    const char *falloff; /* the X of (+ X), or NULL */
  } sides[2];
  bool reversible;
} weft_equation;

weft_status weft_parse_equation(weft_pool *pool, const weft_yaml *node, weft_equation *equation);

#endif
