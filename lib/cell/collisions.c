/* Computes collision integrals. Lengths are in units of sigma, and energies in units of epsilon.
 *
 * As Monchick and Mason did, two dipoles are taken to keep their orientation during a collision. The potential is then
 * central, V = 4 (r^-12 - r^-6 + delta r^-3), and the integrals are averaged over the orientations afterwards. */
#include "lib/cell/collisions.h"

#include <math.h>
#include <string.h>

enum { IMPACTS = 200, PATH_POINTS = 20, ORIENTATIONS = 200 };

/* Energies and temperatures share one series, whose logarithms these describe. */
static const double first_log = -5.5, log_step = 0.25;

static double potential(double delta, double inverse_distance) {
  const double cube = inverse_distance * inverse_distance * inverse_distance, sixth = cube * cube;
  return 4 * (sixth * sixth - sixth + delta * cube);
}

typedef struct {
  double delta, inverse_energy, impact;
} collision;

/* The share of the energy that is in the radial motion, at the distance 1 / u. */
static double radial_share(collision c, double u) {
  return 1 - c.impact * c.impact * u * u - potential(c.delta, u) * c.inverse_energy;
}

/* The first u from `outside` on at which the radial motion stops. The molecules can reach `outside`. */
static double turning_point(collision c, double outside) {
  const double step = 1.004;
  while (radial_share(c, outside * step) > 0) outside *= step;
  const double inside = outside * step, above = radial_share(c, outside), below = radial_share(c, inside);
  const double near = outside + (inside - outside) * above / (above - below), share = radial_share(c, near);
  /* False position once more, on a bracket that is nearly straight. */
  return share > 0 ? near + (inside - near) * share / (share - below)
                   : near + (outside - near) * share / (share - above);
}

/* chi = pi - 2 b integral du / sqrt(radial share). With u = turn cos(angle), the integrand has no pole. */
static double deflection(collision c, double turn, const double *cosines) {
  double terms[PATH_POINTS], sum = 0;
#pragma omp simd
  for (int i = 0; i < PATH_POINTS; i++)
    terms[i] = sqrt((1 - cosines[i] * cosines[i]) / (1e-12 + fabs(radial_share(c, turn * cosines[i]))));
  for (int i = 0; i < PATH_POINTS; i++) sum += terms[i];
  return M_PI * (1 - c.impact * turn * sum / PATH_POINTS);
}

/* The cross sections for diffusion and for viscosity, over those of rigid spheres. The impact parameter falls, so each
 * collision gets at least as near as the one before. */
static void cross_sections(double delta, double energy, const double *cosines, double sections[2]) {
  const double faint = 0.01 * energy; /* a potential below this deflects too little to count */
  const double reach = fmax(pow(4 / faint, 1.0 / 12), fmax(pow(4 / faint, 1.0 / 6), cbrt(4 * fabs(delta) / faint)));
  double turn = 0.5 / reach;
  sections[0] = sections[1] = 0;
  for (int i = IMPACTS - 1; i >= 0; i--) {
    const collision c = {delta, 1 / energy, reach * (i + 0.5) / IMPACTS};
    turn = turning_point(c, turn * (1 - 1e-6));
    const double cosine = cos(deflection(c, turn, cosines)), ring = c.impact * reach / IMPACTS;
    sections[0] += 2 * (1 - cosine) * ring;
    sections[1] += 3 * (1 - cosine * cosine) * ring;
  }
}

/* Omega(l,l) is the mean of the cross section with the weight x^(l+2) e^-x d(ln x), where x = E / T. */
static void compute_curves(double delta, weft_collision_curves *curves) {
  double cosines[PATH_POINTS], sections[WEFT_COLLISION_POINTS][2];
  for (int i = 0; i < PATH_POINTS; i++) cosines[i] = cos(M_PI / 2 * (i + 0.5) / PATH_POINTS);
  for (int e = 0; e < WEFT_COLLISION_POINTS; e++)
    cross_sections(delta, exp(first_log + e * log_step), cosines, sections[e]);
  for (int t = 0; t < WEFT_COLLISION_POINTS; t++) {
    double sums[2] = {0}, weights[2] = {0};
    for (int e = 0; e < WEFT_COLLISION_POINTS; e++) {
      const double x = exp((e - t) * log_step), weight = x * x * x * exp(-x);
      sums[0] += weight * sections[e][0];
      sums[1] += weight * x * sections[e][1];
      weights[0] += weight;
      weights[1] += weight * x;
    }
    curves->diffusion[t] = sums[0] / weights[0];
    curves->viscosity[t] = sums[1] / weights[1];
  }
}

/* Of the cubic through four points, at `s` steps past the second. */
static void cubic_weights(double s, double weights[4]) {
  weights[0] = -s * (s - 1) * (s - 2) / 6;
  weights[1] = (s + 1) * (s - 1) * (s - 2) / 2;
  weights[2] = -(s + 1) * s * (s - 2) / 2;
  weights[3] = (s + 1) * s * (s - 1) / 6;
}

/* Two dipoles have delta = x polarity, and at random the density of x on [-1, 1] goes as
 * acosh(2) - acosh(max(1, 2 |x|)). This gives each node's share of the mean. */
static void orientation_shares(double polarity, double shares[WEFT_POLARITY_NODES]) {
  double total = 0;
  for (int i = 0; i < ORIENTATIONS; i++) {
    const double x = (2.0 * i + 1) / ORIENTATIONS - 1, density = acosh(2) - acosh(fmax(1, 2 * fabs(x)));
    const double place = x * polarity * WEFT_POLARITY_STEPS + (WEFT_POLARITY_NODES - 1) / 2.0;
    double weights[4];
    cubic_weights(place - floor(place), weights);
    for (int n = 0; n < 4; n++) shares[(int)place - 1 + n] += density * weights[n];
    total += density;
  }
  for (int node = 0; node < WEFT_POLARITY_NODES; node++) shares[node] /= total;
}

void weft_collision_average(weft_collisions *known, double polarity, weft_collision_curves *mean) {
  double shares[WEFT_POLARITY_NODES] = {0};
  const int middle = WEFT_POLARITY_NODES / 2;
  if (polarity > 0)
    orientation_shares(polarity, shares);
  else
    shares[middle] = 1;
  memset(mean, 0, sizeof *mean);
  for (int node = 0; node < WEFT_POLARITY_NODES; node++) {
    if (shares[node] == 0) continue;
    if (!known->known[node]) compute_curves((double)(node - middle) / WEFT_POLARITY_STEPS, &known->curves[node]);
    known->known[node] = true;
    for (int t = 0; t < WEFT_COLLISION_POINTS; t++) {
      mean->diffusion[t] += shares[node] * known->curves[node].diffusion[t];
      mean->viscosity[t] += shares[node] * known->curves[node].viscosity[t];
    }
  }
}

double weft_collision_integral(const double curve[WEFT_COLLISION_POINTS], double reduced_temperature) {
  const double place = fmin(WEFT_COLLISION_POINTS - 3, fmax(1, (log(reduced_temperature) - first_log) / log_step));
  double weights[4], sum = 0;
  cubic_weights(place - floor(place), weights);
  for (int n = 0; n < 4; n++) sum += weights[n] * curve[(int)place - 1 + n];
  return sum;
}
