/* A run's progress line. */
#include "apps/weft/run.h"

#include <math.h>
#include <unistd.h>

/* Seconds between lines. A log also gets one for each tenth of the run. */
static const double terminal_pause = 0.2, log_pause = 60;

progress progress_start(bool silent, double time, double end_time) {
  const double now = MPI_Wtime();
  return (progress){.time = time,
                    .end_time = end_time,
                    .silent = silent,
                    .on_terminal = isatty(STDERR_FILENO),
                    .start = now,
                    .last_step = now,
                    .last_shown = now};
}

static int percent(const progress *line, double time) { return (int)(100 * time / line->end_time + 1e-9); }

static bool is_due(const progress *line, double time, double now) {
  if (line->on_terminal) return time == line->end_time || now - line->last_shown >= terminal_pause;
  return percent(line, time) / 10 != percent(line, line->time) / 10 || now - line->last_shown >= log_pause;
}

void progress_show(progress *line, double time, const reading *last) {
  /* Steps change their length, and cost more as the flame grows. So the pace is that of about the last 30. */
  const double now = MPI_Wtime(), memory = 1 - 1.0 / 30;
  line->seconds = memory * line->seconds + (now - line->last_step);
  line->simulated = memory * line->simulated + (time - line->time);
  const bool shown = !line->silent && is_due(line, time, now);
  line->last_step = now;
  line->time = time;
  if (!shown) return;
  line->last_shown = now;
  line->unfinished = line->on_terminal;
  const long left = lround(fmin(1e9, ceil(line->seconds / line->simulated * (line->end_time - time))));
  fprintf(stderr, "%s%3d%%  t = %.3e s  %lld nodes  max T = %.0f K  %ld:%02ld:%02ld left%s",
          line->on_terminal ? "\r" : "", percent(line, time), time, (long long)last->nodes,
          last->summary.max_temperature, left / 3600, left / 60 % 60, left % 60, line->on_terminal ? "\033[K" : "\n");
}

void progress_stop(progress *line) {
  if (line->unfinished) fputc('\n', stderr);
  line->unfinished = false;
}
