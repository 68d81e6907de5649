/* A run's progress line. */
#include "apps/weft/run.h"

#include <math.h>
#include <unistd.h>

/* Seconds between lines. A log also gets one for each tenth of the run. */
static const double terminal_pause = 0.2, log_pause = 60;

progress progress_start(bool silent, int steps) {
  const double now = MPI_Wtime();
  return (progress){.steps = steps,
                    .silent = silent,
                    .on_terminal = isatty(STDERR_FILENO),
                    .start = now,
                    .last_step = now,
                    .last_shown = now};
}

static bool is_due(const progress *line, int step, double now) {
  if (line->on_terminal) return step == line->steps || now - line->last_shown >= terminal_pause;
  return 10LL * step / line->steps != 10LL * line->steps_done / line->steps || now - line->last_shown >= log_pause;
}

void progress_show(progress *line, int step, double time, double max_temperature) {
  /* Steps cost more as the flame grows, so the mean forgets all but the last tenth of the run. */
  const double now = MPI_Wtime(), taken = step - line->steps_done;
  const double weight = fmin(1, taken / fmin(step, line->steps / 10.0));
  line->step_seconds += weight * ((now - line->last_step) / taken - line->step_seconds);
  line->last_step = now;
  const bool shown = !line->silent && is_due(line, step, now);
  line->steps_done = step;
  if (!shown) return;
  line->last_shown = now;
  line->unfinished = line->on_terminal;
  const long left = lround(ceil(line->step_seconds * (line->steps - step)));
  fprintf(stderr, "%s%3d%%  step %d of %d  t = %.3e s  max T = %.0f K  %ld:%02ld:%02ld left%s",
          line->on_terminal ? "\r" : "", (int)(100LL * step / line->steps), step, line->steps, time, max_temperature,
          left / 3600, left / 60 % 60, left % 60, line->on_terminal ? "\033[K" : "\n");
}

void progress_stop(progress *line) {
  if (line->unfinished) fputc('\n', stderr);
  line->unfinished = false;
}
