/* A part's cells by their slots. */
#include "lib/fem/slots.h"

#include "codelets/element/constraints.h"
#include "lib/runtime/parallel.h"

int32_t weft_space_fixed_bit(const weft_space *space, int k) {
  const int n = space->nodes.count;
  return weft_fixed_bit((weft_shape){space->dimension, n}, k % n, k / n % n, k * n / space->cell_size);
}

typedef struct {
  const weft_space *space;
  weft_local grain;
  weft_slot_work *work;
  void *data;
  int part;
} loop;

static weft_status do_run(void *data, int64_t first, int64_t end) {
  const loop *l = data;
  return l->work(l->data, l->part, (weft_local)first, (weft_local)end);
}

static weft_status do_part(void *data, int part) {
  loop l = *(const loop *)data;
  l.part = part;
  return weft_parallel_runs(l.space->context, l.space->parts[part].plan.slot_count, l.grain, do_run, &l);
}

weft_status weft_space_for_slots(const weft_space *space, weft_local grain, weft_slot_work *work, void *data) {
  return weft_parallel_outer(space->context, space->part_count, do_part, &(loop){space, grain, work, data});
}
