/* Turns a trace's sums into figures, and prints them as tables. */
#include "apps/weft/trace.h"

static double seconds(int64_t time) { return (double)time / 1e9; }
static double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }
static double number(json_t *object, const char *key) { return json_number_value(json_object_get(object, key)); }
static const char *text(json_t *object, const char *key) { return json_string_value(json_object_get(object, key)); }
static bool is_worker(const weft_trace_lane *lane) { return lane->kind >= WEFT_LANE_CPU; }

/* Keeps the rows in the order of falling time. */
static void insert_row(json_t *rows, json_t *row) {
  size_t low = 0;
  for (size_t high = json_array_size(rows); low < high;) {
    const size_t middle = (low + high) / 2;
    if (number(json_array_get(rows, middle), "seconds") >= number(row, "seconds"))
      low = middle + 1;
    else
      high = middle;
  }
  json_array_insert_new(rows, low, row);
}

static void add_row(json_t *rows, const char *name, const char *device, amount sum, int64_t whole) {
  if (sum.count == 0) return;
  insert_row(rows, json_pack("{ss ss* sI sf sf}", "name", name, "device", device, "tasks", (json_int_t)sum.count,
                             "seconds", seconds(sum.time), "share", ratio((double)sum.time, (double)whole)));
}

static json_t *list_names(const tally *sums, const amount *amounts, int64_t whole) {
  json_t *rows = json_array();
  for (int name = 1; amounts && name < sums->contents->name_count; name++)
    add_row(rows, sums->contents->names[name], NULL, amounts[name], whole);
  return rows;
}

static json_t *list_codelets(const tally *sums, int64_t busy) {
  const weft_trace_contents *contents = sums->contents;
  json_t *rows = json_array();
  for (int name = 1; name < contents->name_count; name++) {
    amount on[2] = {{0}};
    for (int lane = 0; lane < contents->lane_count; lane++) {
      if (!sums->lanes[lane].codelets) continue;
      amount *sum = &on[contents->lanes[lane].kind == WEFT_LANE_GPU];
      sum->count += sums->lanes[lane].codelets[name].count;
      sum->time += sums->lanes[lane].codelets[name].time;
    }
    add_row(rows, contents->names[name], "cpu", on[0], busy);
    add_row(rows, contents->names[name], "gpu", on[1], busy);
  }
  return rows;
}

static json_t *list_workers(const tally *sums) {
  json_t *rows = json_array();
  for (int index = 0; index < sums->contents->lane_count; index++) {
    const weft_trace_lane *lane = &sums->contents->lanes[index];
    const amount tasks = sums->lanes[index].tasks;
    if (!is_worker(lane) || (lane->kind == WEFT_LANE_DRIVER && tasks.count == 0)) continue;
    const int64_t span = sums->to - sums->from;
    json_array_append_new(rows, json_pack("{si ss sI sf sf sf so}", "rank", lane->rank, "name", lane->name, "tasks",
                                          (json_int_t)tasks.count, "busy_seconds", seconds(tasks.time), "idle_seconds",
                                          seconds(span - tasks.time), "idle",
                                          ratio((double)(span - tasks.time), (double)span), "codelets",
                                          list_names(sums, sums->lanes[index].codelets, tasks.time)));
  }
  return rows;
}

/* Over the workers that computed at all. `offered` is their number times the time that messages were in flight. */
typedef struct {
  int64_t tasks, busy, most_busy;
  double computing_busy, available, hiding, offered;
} totals;

static json_t *list_ranks(const tally *sums, totals *all) {
  json_t *rows = json_array();
  for (int rank = 0, index = 0; rank < sums->contents->rank_count; rank++) {
    const rank_tally *own = &sums->ranks[rank];
    int64_t busy = 0;
    double hiding = 0, offered = 0;
    for (; index < sums->contents->lane_count && sums->contents->lanes[index].rank == rank; index++) {
      const lane_tally *lane = &sums->lanes[index];
      all->tasks += lane->tasks.count;
      busy += lane->tasks.time;
      if (!lane->computes) continue;
      all->computing_busy += (double)lane->tasks.time;
      all->available += (double)(sums->to - sums->from);
      hiding += (double)lane->hiding;
      offered += (double)own->in_flight;
    }
    all->busy += busy;
    all->most_busy = busy > all->most_busy ? busy : all->most_busy;
    all->hiding += hiding;
    all->offered += offered;
    json_array_append_new(rows, json_pack("{si sf sI sI sf so?}", "rank", rank, "busy_seconds", seconds(busy),
                                          "messages", (json_int_t)own->sent, "bytes", (json_int_t)own->bytes,
                                          "in_flight_seconds", seconds(own->in_flight), "hidden",
                                          offered > 0 ? json_real(hiding / offered) : NULL));
  }
  return rows;
}

json_t *summarise_trace(const tally *sums) {
  totals all = {0};
  json_t *ranks = list_ranks(sums, &all);
  const double mean_busy = (double)all.busy / sums->contents->rank_count;
  return json_pack(
      "{sb sf sf sI sI sf sf sf so? so so so so}", "complete", sums->contents->complete, "from_seconds",
      seconds(sums->from), "to_seconds", seconds(sums->to), "tasks", (json_int_t)all.tasks, "messages",
      (json_int_t)sums->message_count, "busy_seconds", seconds(all.busy), "idle",
      1 - ratio(all.computing_busy, all.available), "imbalance", ratio((double)all.most_busy - mean_busy, mean_busy),
      "hidden", all.offered > 0 ? json_real(all.hiding / all.offered) : NULL, "codelets", list_codelets(sums, all.busy),
      "phases", list_names(sums, sums->phases, all.busy), "workers", list_workers(sums), "ranks", ranks);
}

static void print_shares(json_t *rows, const char *heading) {
  if (json_array_size(rows) == 0) return;
  printf("\n%7s %11s %10s %11s  %s\n", "share", "seconds", "tasks", "mean us", heading);
  for (size_t i = 0; i < json_array_size(rows); i++) {
    json_t *row = json_array_get(rows, i);
    const char *device = text(row, "device");
    printf("%6.1f%% %11.6f %10.0f %11.2f  %s%s\n", 100 * number(row, "share"), number(row, "seconds"),
           number(row, "tasks"), 1e6 * number(row, "seconds") / number(row, "tasks"), text(row, "name"),
           device && *device == 'g' ? " (GPU)" : "");
  }
}

static void print_workers(json_t *rows) {
  printf("\n%5s  %-10s %11s %11s %7s  %s\n", "rank", "worker", "busy s", "idle s", "idle", "largest codelets, in s");
  for (size_t i = 0; i < json_array_size(rows); i++) {
    json_t *row = json_array_get(rows, i);
    printf("%5.0f  %-10s %11.6f %11.6f %6.1f%%", number(row, "rank"), text(row, "name"), number(row, "busy_seconds"),
           number(row, "idle_seconds"), 100 * number(row, "idle"));
    json_t *codelet = NULL;
    for (size_t k = 0; k < 3 && (codelet = json_array_get(json_object_get(row, "codelets"), k)); k++)
      printf("%s%s %.3g", k ? ", " : "  ", text(codelet, "name"), number(codelet, "seconds"));
    putchar('\n');
  }
}

static void print_ranks(json_t *rows) {
  printf("\n%5s %11s %10s %14s %12s %7s\n", "rank", "busy s", "sent", "bytes", "in flight s", "hidden");
  for (size_t i = 0; i < json_array_size(rows); i++) {
    json_t *row = json_array_get(rows, i);
    printf("%5.0f %11.6f %10.0f %14.0f %12.6f %6.1f%%\n", number(row, "rank"), number(row, "busy_seconds"),
           number(row, "messages"), number(row, "bytes"), number(row, "in_flight_seconds"),
           100 * number(row, "hidden"));
  }
}

void print_trace_summary(json_t *summary) {
  json_t *ranks = json_object_get(summary, "ranks");
  printf("%.0f tasks and %.0f messages on %zu rank%s, from %.6f to %.6f s\n", number(summary, "tasks"),
         number(summary, "messages"), json_array_size(ranks), json_array_size(ranks) == 1 ? "" : "s",
         number(summary, "from_seconds"), number(summary, "to_seconds"));
  if (json_is_false(json_object_get(summary, "complete")))
    printf("The run has not reached its end: each worker's last tasks are missing.\n");
  print_shares(json_object_get(summary, "codelets"), "codelet");
  print_shares(json_object_get(summary, "phases"), "phase");
  print_workers(json_object_get(summary, "workers"));
  if (json_array_size(ranks) > 1) print_ranks(ranks);
  printf("\nidle       %5.1f%% of the time of the workers that computed\n", 100 * number(summary, "idle"));
  printf("imbalance  %5.1f%% more work on the busiest rank than on the mean one\n", 100 * number(summary, "imbalance"));
  if (json_is_real(json_object_get(summary, "hidden")))
    printf("hidden     %5.1f%% of the time that messages were in flight, the workers computed\n",
           100 * number(summary, "hidden"));
  else
    printf("hidden     no messages\n");
  if (text(summary, "picture")) printf("picture    %s\n", text(summary, "picture"));
}
