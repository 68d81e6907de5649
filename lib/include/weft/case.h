/* Cases: what a flame simulation is to compute. doc/case-file.md describes their files. Units are SI. */
#ifndef WEFT_CASE_H
#define WEFT_CASE_H

#include <weft/cells.h>
#include <weft/mechanism.h>
#include <weft/mesh.h>

WEFT_BEGIN_API

typedef enum { WEFT_MIXTURE_AVERAGED = 0, WEFT_UNITY_LEWIS } weft_transport_model;

/** How a step advances diffusion and advection. Both are of second order. The implicit method is L-stable, and
 *  slower. */
typedef enum { WEFT_EXPLICIT = 0, WEFT_IMPLICIT } weft_time_method;

typedef enum {
  WEFT_ADIABATIC_WALL = 0,
  WEFT_ISOTHERMAL_WALL,
  WEFT_SYMMETRY, /**< With no momentum equation, the same as an adiabatic wall. */
  WEFT_INFLOW,
  WEFT_OUTFLOW
} weft_boundary_kind;

typedef struct {
  const char *name; /**< As the mesh has it. */
  weft_boundary_kind kind;
  double temperature;     /**< Of an isothermal wall or an inflow. */
  double speed;           /**< Of an inflow, along the inward normal. */
  double *mass_fractions; /**< Of an inflow. */
} weft_case_boundary;

/** A ball, a cylinder or a slab with a soft edge. */
typedef struct {
  double centre[3];
  bool endless[3];  /**< The distance r from the centre leaves these directions out. */
  double period[3]; /**< Along a periodic direction, the box's length; r is then to the nearest image. Else zero. */
  double radius;
  double edge; /**< Zero gives the weight exp(-r^2 / radius^2); else it is (1 - tanh((r - radius) / edge)) / 2. */
} weft_zone;

/** The zone's r, and its weight, at a point whose third coordinate is 0 in 2D. */
double weft_zone_distance(const weft_zone *zone, const double point[3]);
double weft_zone_weight(const weft_zone *zone, const double point[3]);

/** At the start, the gas is moved from what it was by the zone's weight towards the hot state; regions act in turn. */
typedef struct {
  weft_zone zone;
  bool burnt;         /**< The hot state is the fresh gas burnt adiabatically; or else: */
  double temperature; /**< the fresh gas at this temperature. */
} weft_hot_region;

/** Adds `power` times the zone's weight, in W/m^3, from `start` to `end`. */
typedef struct {
  weft_zone zone;
  double power;
  double start, end;
} weft_heat_source;

typedef struct {
  const char *name;
  double point[3];
} weft_probe;

/** A zero stands for the solver's default wherever it would make no sense as a value. */
typedef struct {
  weft_mechanism *mechanism;
  weft_transport_model transport;

  /* The fresh gas, which fills the mesh at the start. */
  double temperature;
  double pressure;
  double *mass_fractions;

  const char *mesh_file; /**< A Gmsh file, or NULL. */
  weft_box box;          /**< The mesh; or for a file, its dimension and bounds. Periodic sides are no boundaries. */
  int degree;
  int refinements; /**< How often a cell may be halved to follow the flame. Zero keeps the mesh as it is. */

  int boundary_count; /**< One at least is an outflow. What is not listed is an adiabatic wall. */
  weft_case_boundary *boundaries;
  int hot_region_count;
  weft_hot_region *hot_regions;
  int heat_source_count;
  weft_heat_source *heat_sources;
  int probe_count;
  weft_probe *probes;

  double end_time;
  double longest_step;
  weft_time_method time_method;

  double time_tolerance;   /**< Of the error of a step, coupling included. */
  double space_tolerance;  /**< Of the error that makes a cell be refined. */
  double solver_tolerance; /**< Of each linear solve. */
  weft_cell_options chemistry;

  /* These do not change what is computed, but that steps end at the times of the fields. */
  double history_interval;    /**< In simulated seconds. */
  double field_interval;      /**< In simulated seconds; zero for no fields. */
  double checkpoint_interval; /**< In seconds on the wall clock; zero for no checkpoints. */
} weft_case;

/** Reads a case file and the mechanism that it names. Collective: rank 0 reads the files for all.
 *  With a NULL context it is not collective, needs neither MPI nor StarPU, and refuses a Gmsh mesh. */
weft_status weft_case_read(weft_context *context, const char *path, weft_case **result);

/** Frees what weft_case_read() made, the mechanism included. Not collective. */
void weft_case_destroy(weft_case *setup);

/** The zone of the first hot region, or else of the first heat source, or else NULL. */
const weft_zone *weft_case_ignition(const weft_case *setup);

/** Makes the box, or reads the Gmsh file. Collective. */
weft_status weft_case_create_mesh(weft_context *context, const weft_case *setup, weft_mesh **mesh);

WEFT_END_API
#endif
