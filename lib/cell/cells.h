/* Cells: a problem to be integrated at each entry of a layout, and the batches that spread its work.
 *
 * After each advance a task sorts a part's cells by their cost. Batches are selections from that order. The dearest may
 * go to other ranks. The rest is dealt out evenly: some to batches for the rank's CPU workers, and the others stay
 * where they are, on the part's own worker. No bit of a result depends on any of this. */
#ifndef WEFT_CELL_CELLS_H
#define WEFT_CELL_CELLS_H

#include "codelets/batch/codelets.h"
#include "lib/cell/help.h"
#include "lib/comm/message.h"
#include "lib/runtime/alarm.h"
#include "lib/runtime/buffer.h"

#include <weft/cells.h>
#include <weft/vector.h>

typedef struct {
  weft_codelet *codelet;
  weft_job_arguments arguments; /* of which the blocks, the kernels, and the settings' slots and shape */
  const void *tables;           /* copied */
  size_t table_bytes;
  uint32_t checksum;   /* of what in the tables must be the same on all ranks */
  double step_work;    /* roughly the operations in one step of one cell */
  const char *invalid; /* what a state that the kernel refuses lacks */
  /* Optional: the name of a column of the state, in two pieces. */
  void (*name_column)(const void *owner, int column, const char **prefix, const char **name);
  const void *owner;
} weft_cell_problem;

typedef struct {
  weft_local count;
  weft_buffer outcomes, order, tally, work;
  weft_help help;
} weft_cell_part;

enum { WEFT_NO_PEER = -1, WEFT_IMPORTED = -1 };

/* Which cells a batch takes, and where it is solved. */
typedef struct {
  int peer;   /* the rank that it goes to or comes from, or WEFT_NO_PEER */
  int part;   /* or WEFT_IMPORTED */
  int tag;    /* among those between the two ranks */
  int worker; /* that solves it, or WEFT_ANY_WORKER */
  int in_place;
  weft_selection selection;
} weft_batch_place;

typedef struct {
  weft_batch_place place;
  double steps;    /* that are expected */
  double finished; /* when, if a CPU solved it for a GPU */
  weft_buffer records, work;
  weft_transfer *there, *back;
} weft_batch;

/* Starts as {0}. Batches for other ranks come first, in the order of those ranks. */
typedef struct {
  weft_pool pool;
  weft_batch *batches;
  int count;
} weft_arrangement;

enum { WEFT_MAX_MOVED = 64 }; /* batches from one rank to another */

typedef struct {
  weft_pool pool;
  weft_context *context;
  weft_layout *layout;
  weft_cell_problem problem;
  weft_buffer tables;
  weft_buffer gate; /* solves wait here until the batches between ranks have arrived */
  weft_tag_range tags;
  weft_watcher watcher;
  int part_count;
  weft_cell_part *parts;
  weft_arrangement arrangement;
  int64_t advances;
  int help_delay; /* the advances for which a GPU gets no help, since the cells may not last long enough to repay it */
  bool counted;   /* the parts have costs, from an advance or an estimate */
  bool recorded;  /* in a graph, which new batches would break */
} weft_cells;

/* Collective. `status` is this rank's so far. Destroy the cells even if it fails. */
weft_status weft_cells_create(weft_layout *layout, weft_status status, const weft_cell_problem *problem,
                              const weft_cell_options *options, weft_cells *cells);

/* Takes cells that are {0}. */
void weft_cells_destroy(weft_cells *cells);

/* Fails, naming `call` and `what`, unless the vector has the cells' layout and this block size. */
weft_status weft_cells_check(const weft_cells *cells, const char *call, const char *what, const weft_vector *vector,
                             int block);

weft_status weft_cells_advance(weft_cells *cells, const char *call, const weft_cell_step *step, weft_vector *states);

/* Runs another codelet of the problem on each part; its job's outcomes are `results`. */
weft_status weft_cells_observe(weft_cells *cells, weft_codelet *codelet, int variant, weft_vector *states,
                               weft_vector *results);

/* Writes the steps that each cell took in the last advance to a vector of one column. Waits. Not collective. */
weft_status weft_cells_get_costs(weft_cells *cells, weft_vector *costs);

/* Before the first advance: has it balanced by such a vector. Waits for that. Not collective, but all ranks call it. */
weft_status weft_cells_expect_costs(weft_cells *cells, weft_vector *costs);

/* Forms the batches anew, from the costs of the last advance if there was one. Collective. Waits for that advance. */
weft_status weft_cells_balance(weft_cells *cells);

/* Gives the arrangement's batches their buffers and messages. */
weft_status weft_arrangement_equip(const weft_cells *cells, weft_arrangement *arrangement);

/* Waits for its tasks. */
void weft_arrangement_free(weft_arrangement *arrangement);

/* The doubles in a batch's record of one cell. */
int weft_cells_record_size(const weft_cells *cells);

#endif
