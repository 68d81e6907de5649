/* Finite volumes that move with the gas: shells of fixed mass, whose radii follow from their densities. So there is no
 * velocity to solve for and nothing to advect. The unknown is the temperature, not the enthalpy. Strang's splitting
 * with very short steps joins the chemistry to explicit diffusion. */
#include "tests/flame/radial.h"

#include "tests/cell/support.h"

#include <math.h>
#include <string.h>
#include <weft/transport.h>

enum { MOST_SHELLS = 2000, MOST_SPECIES = 16 };

typedef struct {
  double temperature, pressure, fractions[MOST_SPECIES];
  double mass, outer_radius, centre;
  double capacity, conductivity, species_capacities[MOST_SPECIES], diffusion[MOST_SPECIES]; /* the last is rho D */
} shell;

struct radial {
  radial_problem problem;
  int species, count;
  double molar_masses[MOST_SPECIES];
  shell shells[MOST_SHELLS];
  weft_transport *transport;
  bench reactor;
};

static double ball_volume(int dimension, double radius) {
  return (dimension == 1 ? 1 : dimension == 2 ? M_PI : 4 * M_PI / 3) * pow(radius, dimension);
}

static weft_gas_properties properties(const radial *flame, double temperature, const double *fractions) {
  return weft_mechanism_properties(flame->problem.mechanism, temperature, flame->problem.pressure, fractions);
}

static void place_shells(radial *flame) {
  const int dimension = flame->problem.dimension;
  double volume = 0, inner_radius = 0;
  for (shell *s = flame->shells; s < flame->shells + flame->count; s++) {
    volume += s->mass / properties(flame, s->temperature, s->fractions).density;
    s->outer_radius = pow(volume / ball_volume(dimension, 1), 1.0 / dimension);
    s->centre = (inner_radius + s->outer_radius) / 2;
    inner_radius = s->outer_radius;
  }
}

static void find_coefficients(const radial *flame, shell *s) {
  const weft_gas_properties gas = properties(flame, s->temperature, s->fractions);
  s->capacity = gas.cp;
  s->conductivity = weft_transport_conductivity(flame->transport, s->temperature, s->fractions);
  TEST_OK(weft_transport_diffusivities(flame->transport, s->temperature, s->pressure, s->fractions,
                                       WEFT_MOLE_FRACTION_GRADIENT, s->diffusion));
  for (int k = 0; k < flame->species; k++) {
    double pure[MOST_SPECIES] = {0};
    pure[k] = 1;
    s->species_capacities[k] = properties(flame, s->temperature, pure).cp;
    s->diffusion[k] = flame->problem.unity_lewis ? s->conductivity / gas.cp : s->diffusion[k] * gas.density;
  }
}

/* The area between a shell and the next, over the distance of their centres. */
static double conductance(const radial *flame, const shell *s) {
  const int dimension = flame->problem.dimension;
  return dimension * ball_volume(dimension, s->outer_radius) / s->outer_radius / (s[1].centre - s->centre);
}

static double moles(const radial *flame, const shell *s) {
  double sum = 0;
  for (int k = 0; k < flame->species; k++) sum += s->fractions[k] / flame->molar_masses[k];
  return sum;
}

/* What goes from shell `s` to the next in a second: each species' mass, and heat. `carried` is the sum of
 * cp_k j_k dT, which cools both shells. */
typedef struct {
  double masses[MOST_SPECIES], heat, carried;
} flow;

static flow find_flow(const radial *flame, const shell *s, double conductance) {
  /* (W_k / W) dX_k is N d(Y_k / N), with N moles in a kilogram. */
  const double inner = flame->problem.unity_lewis ? 1 : moles(flame, s);
  const double outer = flame->problem.unity_lewis ? 1 : moles(flame, s + 1);
  const double warming = s[1].temperature - s->temperature;
  flow f = {.heat = -conductance * (s->conductivity + s[1].conductivity) / 2 * warming};
  double total = 0;
  for (int k = 0; k < flame->species; k++) {
    const double difference = (inner + outer) / 2 * (s[1].fractions[k] / outer - s->fractions[k] / inner);
    f.masses[k] = -conductance * (s->diffusion[k] + s[1].diffusion[k]) / 2 * difference;
    total += f.masses[k];
  }
  for (int k = 0; k < flame->species; k++) {
    f.masses[k] -= (s->fractions[k] + s[1].fractions[k]) / 2 * total;
    f.carried += (s->species_capacities[k] + s[1].species_capacities[k]) / 2 * f.masses[k] * warming;
  }
  return f;
}

/* By Euler's method, in steps of less than half the stable length. */
static void diffuse(radial *flame, double duration) {
  double conductances[MOST_SHELLS] = {0}, fastest = 0;
  place_shells(flame);
  for (int i = 0; i < flame->count; i++) {
    shell *s = &flame->shells[i];
    find_coefficients(flame, s);
    if (i + 1 < flame->count) conductances[i] = conductance(flame, s);
    double most = s->conductivity / s->capacity;
    for (int k = 0; k < flame->species; k++) most = fmax(most, s->diffusion[k]);
    fastest = fmax(fastest, most * (conductances[i] + (i > 0 ? conductances[i - 1] : 0)) / s->mass);
  }
  const int steps = (int)ceil(2 * fastest * duration);
  for (int step = 0; step < steps; step++) {
    flow in = {0};
    for (int i = 0; i < flame->count; i++) {
      shell *s = &flame->shells[i];
      const flow out = i + 1 < flame->count ? find_flow(flame, s, conductances[i]) : (flow){0};
      const double factor = duration / steps / s->mass;
      s->temperature += factor * (in.heat - out.heat - (in.carried + out.carried) / 2) / s->capacity;
      for (int k = 0; k < flame->species; k++) s->fractions[k] += factor * (in.masses[k] - out.masses[k]);
      in = out;
    }
  }
}

static void react(radial *flame, double duration) {
  static double states[MOST_SHELLS * (MOST_SPECIES + 2)];
  const size_t block = (size_t)flame->species + 2;
  for (int i = 0; i < flame->count; i++) memcpy(states + i * block, &flame->shells[i], block * sizeof *states);
  vector_put(flame->reactor.states, states);
  TEST_OK(weft_reactor_advance(flame->reactor.reactor, duration, flame->reactor.states));
  TEST_OK(weft_wait(test_context()));
  vector_get(flame->reactor.states, states);
  for (int i = 0; i < flame->count; i++) memcpy(&flame->shells[i], states + i * block, block * sizeof *states);
}

void radial_advance(radial *flame, double duration) {
  const int steps = (int)ceil(duration / flame->problem.step);
  react(flame, duration / steps / 2);
  for (int step = 1; step <= steps; step++) {
    diffuse(flame, duration / steps);
    react(flame, duration / steps / (step < steps ? 1 : 2));
  }
  place_shells(flame);
}

static double initial_temperature(const radial_problem *problem, double radius) {
  return problem->fresh_temperature +
         (problem->hot_temperature - problem->fresh_temperature) * exp(-pow(radius / problem->hot_radius, 2));
}

radial *radial_create(const radial_problem *problem) {
  radial *flame = test_allocate(1, sizeof *flame);
  flame->problem = *problem;
  flame->species = weft_mechanism_species_count(problem->mechanism);
  ck_assert_int_le(flame->species, MOST_SPECIES);
  for (int k = 0; k < flame->species; k++) flame->molar_masses[k] = weft_mechanism_molar_mass(problem->mechanism, k);
  double inner = 0;
  while (inner < problem->extent) {
    ck_assert_int_lt(flame->count, MOST_SHELLS);
    const double outer = inner + problem->spacing * initial_temperature(problem, inner) / problem->fresh_temperature;
    shell *s = &flame->shells[flame->count++];
    *s = (shell){initial_temperature(problem, (inner + outer) / 2), problem->pressure};
    memcpy(s->fractions, problem->mass_fractions, (size_t)flame->species * sizeof *s->fractions);
    s->mass = properties(flame, s->temperature, s->fractions).density *
              (ball_volume(problem->dimension, outer) - ball_volume(problem->dimension, inner));
    inner = outer;
  }
  place_shells(flame);
  TEST_OK(weft_transport_create(problem->mechanism, &flame->transport));
  flame->reactor = bench_create(problem->mechanism, (weft_reactor_options){BY_TEMPERATURE}, flame->count,
                                test_allocate((size_t)flame->count * (flame->species + 2), sizeof(double)));
  return flame;
}

void radial_destroy(radial *flame) {
  bench_destroy(flame->reactor);
  weft_transport_destroy(flame->transport);
}

/* The outermost shell that is as hot, and how far on the way to the next one's centre the temperature is met. */
static const shell *find_crossing(const radial *flame, double temperature, double *share) {
  const shell *s = flame->shells + flame->count - 1;
  ck_assert_msg(s->temperature < flame->problem.fresh_temperature + 5, "the flame has run out of gas");
  while (s > flame->shells && s->temperature < temperature) s--;
  *share = (s->temperature - temperature) / (s->temperature - s[1].temperature);
  return s->temperature < temperature ? NULL : s;
}

double radial_radius(const radial *flame, double temperature) {
  double share = 0;
  const shell *s = find_crossing(flame, temperature, &share);
  return s ? s->centre + share * (s[1].centre - s->centre) : 0;
}

double radial_mass_within(const radial *flame, double temperature) {
  double share = 0;
  const shell *last = find_crossing(flame, temperature, &share);
  double mass = last ? last->mass / 2 + share * (last->mass + last[1].mass) / 2 : 0;
  for (const shell *s = flame->shells; last && s < last; s++) mass += s->mass;
  return mass;
}
