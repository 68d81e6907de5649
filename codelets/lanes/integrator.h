/* The stiff integrator: RODAS, Hairer and Wanner's stiffly accurate, L-stable Rosenbrock method of order 4(3). Each
 * cell of a group has its own step size, and one that finishes makes way for the next at once. Nothing is remembered
 * between calls.
 *
 * A template, included once in a file, after the type `weft_system`, with the members `job` and `vectors`, and these:
 *   SYSTEM_FAST_MODES_DECAY                   a constant: whether no mode that is fast beside a step oscillates
 *   system_start(team, job)                   makes the system, and leaves every slot defined
 *   system_stays_positive(&system)            whether the exact solution takes no unknown below zero
 *   system_load(team, &system, mask, cells)   sets `state` of the cells in `mask`; returns those that are valid
 *   system_store(team, &system, mask, cells)  writes them back; returns those that it did
 *   system_linearise(team, &system)           slope = f(state), and f'; may keep data in the first two stages
 *   system_factor(team, &system, shift)       factors shift I - f'
 *   system_evaluate(team, &system)            slope = f(point)
 *   system_solve(team, &system)               slope = (shift I - f')^-1 slope
 * Those end in step, with a weft_sync(). The solve must begin with one; the others start in step.
 * These are for one unknown:
 *   system_unit(&system, i)                   what scales its absolute tolerance
 *   system_drain(team, &system, i)            the part of f_i, not above 0, that goes on when y_i has run out
 *   system_decay(team, &system, i)            -df_i/dy_i, before the factoring
 *   system_trusted(team, &system, shift, i)   after it; the step of a cell outside this mask is rejected */
#ifndef WEFT_LANES_INTEGRATOR_H
#define WEFT_LANES_INTEGRATOR_H

#ifdef __CUDACC__
#define WEFT_TABLE static __constant__ const
#else
#define WEFT_TABLE static const
#endif

/* (I / (gamma h) - f') k_s = f(y + sum_j a_sj k_j) + sum_j c_sj k_j / h. The last point is the embedded solution, and
 * the last k is both its error and what the solution adds to it. */
#define RODAS_GAMMA 0.25
WEFT_TABLE double rodas_a[WEFT_STAGES][WEFT_STAGES - 1] = {
    {0},
    {1.544},
    {0.9466785280815826, 0.2557011698983284},
    {3.314825187068521, 2.896124015972201, 0.9986419139977817},
    {1.221224509226641, 6.019134481288629, 12.53708332932087, -0.6878860361058950},
    {1.221224509226641, 6.019134481288629, 12.53708332932087, -0.6878860361058950, 1}};
WEFT_TABLE double rodas_c[WEFT_STAGES][WEFT_STAGES - 1] = {
    {0},
    {-5.6688},
    {-2.430093356833875, -0.2063599157091915},
    {-0.1073529058151375, -9.594562251023355, -20.47028614809616},
    {7.496443313967647, -10.24680431464352, -33.99990352819905, 11.70890893206160},
    {8.083246795921522, -7.981132988064893, -31.52159432874371, 16.31930543123136, -6.058818238834054}};

WEFT_INLINE weft_simd rodas_combine(weft_team team, weft_vectors v, const double *weights, int count, int i) {
  weft_simd sum = weights[0] * *weft_slot(team, v.stages + i);
  WEFT_UNROLL
  for (int j = 1; j < WEFT_STAGES - 1; j++)
    if (j < count) sum = weft_scale_add(weights[j], *weft_slot(team, v.stages + j * v.size + i), sum);
  return sum;
}

/* After system_linearise(). Leaves the solution in `point`, and its error in `slope`. */
WEFT_INLINE void rodas_step(weft_team team, weft_system *system, weft_simd h) {
  const weft_vectors v = system->vectors;
  const weft_simd per_h = 1 / h, shift = per_h * (1 / RODAS_GAMMA);
  system_factor(team, system, shift);
  for (int s = 1;; s++) {
    system_solve(team, system);
    if (s == WEFT_STAGES) break;
    WEFT_FOR_EACH (team, i, v.size) {
      *weft_slot(team, v.stages + (s - 1) * v.size + i) = *weft_slot(team, v.slope + i);
      *weft_slot(team, v.point + i) = *weft_slot(team, v.state + i) + rodas_combine(team, v, rodas_a[s], s, i);
    }
    weft_sync(team);
    system_evaluate(team, system);
    WEFT_FOR_EACH (team, i, v.size) {
      weft_simd *slope = weft_slot(team, v.slope + i);
      *slope = weft_fma(per_h, rodas_combine(team, v, rodas_c[s], s, i), *slope);
    }
  }
  WEFT_FOR_EACH (team, i, v.size) *weft_slot(team, v.point + i) += *weft_slot(team, v.slope + i);
}

WEFT_INLINE weft_simd rodas_tolerance(const weft_system *system, int i, double relative, weft_simd size) {
  return weft_scale_add(relative, size, weft_splat(system_unit(system, i) * system->job->settings.absolute_tolerance));
}

/* The mean square of `scale` times the errors in `slope`, each over its tolerance. With `positive`, an error is at
 * least what the step lost below zero: the last stages may settle on a root there, which leaves the estimate small. */
WEFT_INLINE weft_simd rodas_norm(weft_team team, const weft_system *system, weft_simd h, weft_simd scale,
                                 double relative_tolerance, bool positive) {
  const weft_vectors v = system->vectors;
  const weft_simd shift = 1 / h * (1 / RODAS_GAMMA);
  WEFT_FOR_EACH (team, i, v.size) {
    const weft_simd from = *weft_slot(team, v.state + i), to = *weft_slot(team, v.point + i);
    const weft_simd estimate = weft_abs(scale * *weft_slot(team, v.slope + i));
    const weft_simd lost = weft_fma(h, system_drain(team, system, i), weft_min(from, weft_splat(0))) - to;
    const weft_simd ratio = (positive ? weft_select(lost > estimate, lost, estimate) : estimate) /
                            rodas_tolerance(system, i, relative_tolerance, weft_max(weft_abs(from), weft_abs(to)));
    *weft_slot(team, v.stages + i) =
        weft_select(system_trusted(team, system, shift, i), ratio * ratio, weft_splat(__builtin_nan("")));
  }
  weft_sync(team);
  return weft_sum(team, v.stages, v.size, v.stages + v.size) * (1.0 / v.size);
}

/* A step's error in two mean squares: what lasts, and what the next steps will damp. */
typedef struct {
  weft_simd lasting, passing;
} rodas_error;

/* A flow solver leaves each cell a little off its partial equilibria. Resolving the quick return to them would take
 * most of the steps, though only its end matters. So where fast modes are known to decay, the error is passed two or
 * three times through (I - gamma h f')^-1, which damps a mode less than the next step's time does, and only the last
 * step answers for the rest. What lasts is an error of the embedded solution, and gets a credit for the better one that
 * is kept. A loss below zero is never excused: there the modes of f' are no guide, and chain branching multiplies it.
 */
WEFT_INLINE rodas_error rodas_measure(weft_team team, weft_system *system, weft_simd h, weft_mask running,
                                      weft_mask last, double relative_tolerance) {
  const double credit = 4, most_excused = 1e3;
  // NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): only where fast modes do not decay
  const weft_simd shift = 1 / h * (1 / RODAS_GAMMA),
                  whole = rodas_norm(team, system, h, weft_splat(1), relative_tolerance, system_stays_positive(system));
  rodas_error error = {whole, weft_splat(0)};
  const weft_mask open = running & weft_not(last & (whole <= 1));
  if (weft_any(team, open) && SYSTEM_FAST_MODES_DECAY) {
    const int passes =
        system->vectors.size > WEFT_SHARES ? 2 : 3; /* in large systems, a third saves less than it costs */
    weft_simd scale = weft_splat(1);
    WEFT_ROLLED
    for (int pass = 0; pass < passes; pass++) {
      system_solve(team, system);
      scale *= shift;
    }
    const weft_simd filtered = rodas_norm(team, system, h, scale, credit * relative_tolerance, true);
    error.lasting =
        weft_select(open, weft_max(whole * (1 / (most_excused * most_excused)), weft_min(whole, filtered)), whole);
    error.passing = weft_max(whole - credit * credit * error.lasting, weft_splat(0));
  }
  return error;
}

/* Where each cell of the group stands. */
typedef struct {
  weft_simd cells;   /* -1 once the job has none left */
  weft_simd left;    /* of its time */
  weft_simd h;       /* the step that it tries next */
  weft_simd growth;  /* the most by which that may grow afterwards */
  weft_simd outcome; /* so far */
} rodas_progress;

WEFT_INLINE void rodas_begin(weft_team team, weft_system *system, const weft_job *job, weft_mask vacant,
                             rodas_progress *p) {
  p->cells = weft_refill(team, job, true, vacant, p->cells, system->vectors.slope);
  const weft_mask fresh = vacant & (p->cells >= 0);
  weft_simd dt = weft_splat(job->settings.dt);
  if (job->time_steps.values) dt = weft_read_column(job->time_steps, 0, fresh, p->cells, dt);
  const weft_mask valid = system_load(team, system, fresh, p->cells) & (dt > 0) & weft_is_finite(dt);
  p->left = weft_select(fresh, dt, p->left);
  p->h = weft_select(fresh, dt, p->h);
  p->growth = weft_select(fresh, weft_splat(6), p->growth);
  p->outcome = weft_select(fresh, weft_select(valid, weft_splat(0), weft_splat(WEFT_CELL_INVALID)), p->outcome);
}

/* The whole number of steps that is at least `pieces`, and at least one. */
WEFT_INLINE weft_simd rodas_round_up(weft_simd pieces) {
  pieces = weft_max(pieces, weft_splat(1));
  const weft_simd nearest = (pieces + 0x1p52) - 0x1p52;
  return weft_select(nearest < pieces, nearest + 1, nearest);
}

/* The steps that bring a passing error within the tolerance: each shrinks it at least sixfold. */
WEFT_INLINE weft_simd rodas_damping_steps(weft_simd passing) { return 0.19 * weft_log2(passing); }

/* A cell first tries its whole interval, unless it would plainly leave a passing error. An unknown that decays z times
 * in the step is off its equilibrium by h f / z, of which the step misses a part that goes as z^4, and as 1 / z for a
 * large z. The constants are fitted; a wrong guess costs a step, and no accuracy. */
WEFT_INLINE void rodas_first_step(weft_team team, const weft_system *system, rodas_progress *p) {
  const weft_vectors v = system->vectors;
  const int terms = v.stages + 2 * v.size;
  WEFT_FOR_EACH (team, i, v.size) {
    const weft_simd z = weft_max(p->h * system_decay(team, system, i), weft_splat(0)), w = z + 10;
    const weft_simd tolerance =
        rodas_tolerance(system, i, system->job->settings.relative_tolerance, weft_abs(*weft_slot(team, v.state + i)));
    const weft_simd ratio = p->h * *weft_slot(team, v.slope + i) * (z * z * z) / ((w * w) * (w * w) * (w * tolerance));
    *weft_slot(team, terms + i) = ratio * ratio;
  }
  weft_sync(team);
  const weft_simd passing = weft_sum(team, terms, v.size, terms + v.size) * (5.0 / v.size);
  p->h = weft_select(p->outcome == 0, p->h / weft_min(rodas_round_up(1 + rodas_damping_steps(passing)), weft_splat(3)),
                     p->h);
}

/* Into how many even steps the time that is left is cut. */
WEFT_INLINE weft_simd rodas_pieces(rodas_error error, weft_mask taken, const rodas_progress *p) {
  /* The lasting error goes as h^4; a NaN gets the smallest factor. A step may stretch by a tenth to save a piece. */
  const weft_simd ideal = 0.85 * weft_exp2(-0.125 * weft_log2(error.lasting));
  const weft_simd for_lasting = p->left / (1.1 * p->h * weft_min(weft_max(ideal, weft_splat(0.02)), p->growth));
  const weft_simd for_passing = rodas_damping_steps(error.passing) + weft_select(taken, weft_splat(0), weft_splat(1));
  return rodas_round_up(weft_max(for_lasting, for_passing));
}

/* Takes or rejects the step just tried, and chooses the next. */
WEFT_INLINE void rodas_control(weft_team team, weft_system *system, const weft_job_settings *settings,
                               rodas_progress *p) {
  const weft_vectors v = system->vectors;
  const weft_mask running = (p->cells >= 0) & (p->outcome >= 0), last = p->h == p->left;
  const rodas_error error = rodas_measure(team, system, p->h, running, last, settings->relative_tolerance);
  const weft_mask taken = running & (error.lasting <= 1) & (weft_not(last) | (error.passing <= 1));
  WEFT_FOR_EACH (team, i, v.size) {
    weft_simd *state = weft_slot(team, v.state + i);
    *state = weft_select(taken, *weft_slot(team, v.point + i), *state);
  }
  p->left = weft_select(taken, p->left - p->h, p->left);
  p->h = weft_select(running & (p->left > 0), p->left / rodas_pieces(error, taken, p), p->h);
  p->growth = weft_select(taken, weft_splat(6), weft_splat(1));
  weft_simd outcome = p->outcome + 1;
  outcome = weft_select((p->left > 0) & (outcome >= (double)settings->max_steps), weft_splat(WEFT_CELL_TOO_MANY_STEPS),
                        outcome);
  outcome = weft_select(p->h < p->left * 1e-40, weft_splat(WEFT_CELL_STEP_TOO_SMALL), outcome);
  p->outcome = weft_select(running, outcome, p->outcome);
}

/* Advances the job's cells. One that fails keeps its state. */
WEFT_INLINE void weft_integrate(weft_team team, const weft_job *job) {
  weft_system system = system_start(team, job);
  rodas_progress p = {weft_splat(0), weft_splat(1), weft_splat(1), weft_splat(1), weft_splat(0)};
  weft_mask vacant = p.cells == 0;
  for (bool refill = true;;) {
    if (refill) {
      rodas_begin(team, &system, job, vacant, &p);
      if (!weft_any(team, p.cells >= 0)) return;
    }
    system_linearise(team, &system);
    if (SYSTEM_FAST_MODES_DECAY && refill) rodas_first_step(team, &system, &p);
    rodas_step(team, &system, p.h);
    rodas_control(team, &system, &job->settings, &p);
    vacant = (p.cells >= 0) & ((p.left == 0) | (p.outcome < 0));
    refill = weft_any(team, vacant);
    if (!refill) continue;
    const weft_mask finished = vacant & (p.outcome >= 0);
    const weft_mask lost = finished & weft_not(system_store(team, &system, finished, p.cells));
    if (weft_single(team))
      weft_write_column(job->outcomes, 0, vacant, p.cells, weft_select(lost, weft_splat(WEFT_CELL_INVALID), p.outcome));
  }
}

#endif
