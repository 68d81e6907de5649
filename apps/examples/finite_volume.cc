/* A finite-volume code with its own mesh and arrays, which takes ghost exchange, chemistry and traces from Weft.
 * A hot corner lights hydrogen and air; enthalpy and species diffuse alike. finite_volume.f90 solves the same problem.
 *
 *   c++ finite_volume.cc $(pkg-config --cflags --libs weft) -o finite_volume
 *   mpirun -n 2 ./finite_volume hydrogen.yaml */
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <map>
#include <mpi.h>
#include <stdexcept>
#include <vector>
#include <weft.h>

namespace {

constexpr int columns = 32, rows = 16, steps = 60;
constexpr double spacing = 25e-6, hot_radius = 0.25e-3, dt = 1e-6, diffusivity = 3e-5, pressure = 101325;

struct Face {
  int cell, neighbour;
};

/* A rank's cells are numbered from 0, and its ghosts follow them. Each cell lists all of its faces. */
struct Mesh {
  std::int64_t first;
  int cell_count;
  std::vector<std::int64_t> ghosts;
  std::vector<Face> interior, border;
};

Mesh make_mesh(int rank, int rank_count) {
  const int first = columns * rows * rank / rank_count, end = columns * rows * (rank + 1) / rank_count;
  Mesh mesh{first, end - first, {}, {}, {}};
  std::map<int, int> ghost_cells;
  const auto connect = [&](int cell, int neighbour) {
    if (neighbour >= first && neighbour < end) return mesh.interior.push_back({cell - first, neighbour - first});
    if (ghost_cells.emplace(neighbour, mesh.cell_count + mesh.ghosts.size()).second) mesh.ghosts.push_back(neighbour);
    mesh.border.push_back({cell - first, ghost_cells[neighbour]});
  };
  for (int cell = first; cell < end; cell++) {
    if (cell % columns > 0) connect(cell, cell - 1);
    if (cell % columns < columns - 1) connect(cell, cell + 1);
    if (cell / columns > 0) connect(cell, cell - columns);
    if (cell / columns < rows - 1) connect(cell, cell + columns);
  }
  return mesh;
}

bool is_hot(std::int64_t cell) { return spacing * std::hypot(cell % columns + 0.5, cell / columns + 0.5) < hot_radius; }

void add_fluxes(const std::vector<Face> &faces, int width, const std::vector<double> &state,
                std::vector<double> &change) {
  const double factor = diffusivity * dt / (spacing * spacing);
  for (const Face &face : faces)
    for (int k = 0; k < width; k++)
      change[face.cell * width + k] += factor * (state[face.neighbour * width + k] - state[face.cell * width + k]);
}

void check(int status) {
  if (status != WEFT_OK) throw std::runtime_error(weft_error_message());
}

/* Returns the sum of this rank's mass fractions of water at the end. */
double simulate(const Mesh &mesh, const char *mechanism_path) {
  weft_context *context = nullptr;
  weft_mechanism *gas = nullptr;
  weft_layout *layout = nullptr;
  weft_vector *vector = nullptr;
  weft_reactor *reactor = nullptr;
  int water = 0;
  check(weft_init(MPI_COMM_WORLD, nullptr, &context));
  check(weft_mechanism_read(context, mechanism_path, nullptr, &gas));
  check(weft_mechanism_find_species(gas, "H2O", &water));

  const int width = 1 + weft_mechanism_species_count(gas); /* a cell holds its enthalpy and then its mass fractions */
  std::vector<double> fresh(width), state((mesh.cell_count + mesh.ghosts.size()) * width);
  check(weft_mechanism_parse_fractions(gas, "H2:0.0285, O2:0.2264, N2:0.7451", &fresh[1]));
  for (int cell = 0; cell < mesh.cell_count; cell++) {
    fresh[0] = weft_mechanism_properties(gas, is_hot(mesh.first + cell) ? 1500 : 300, pressure, &fresh[1]).enthalpy;
    std::copy(fresh.begin(), fresh.end(), &state[cell * width]);
  }

  const weft_layout_part part{mesh.first, mesh.cell_count, static_cast<int>(mesh.ghosts.size()), mesh.ghosts.data()};
  const weft_array array{state.data()};
  check(weft_layout_create(context, 1, &part, &layout));
  check(weft_vector_wrap(layout, width, WEFT_DOUBLE, &array, &vector));
  check(weft_reactor_create(layout, gas, nullptr, &reactor));

  for (int step = 0; step < steps; step++) {
    std::vector<double> change(mesh.cell_count * width);
    double *owned = nullptr;
    weft_phase_begin(context, "diffusion");
    check(weft_halo_update(vector));
    check(weft_vector_acquire(vector, 0, WEFT_READ, &owned, nullptr)); /* the ghosts are still on their way */
    add_fluxes(mesh.interior, width, state, change);
    check(weft_vector_acquire(vector, 0, WEFT_READ_WRITE, nullptr, nullptr));
    add_fluxes(mesh.border, width, state, change);
    for (std::size_t i = 0; i < change.size(); i++) state[i] += change[i];
    weft_vector_release(vector, 0);
    weft_phase_end(context);
    check(weft_reactor_advance(reactor, dt, vector));
  }

  weft_reactor_destroy(reactor);
  weft_vector_destroy(vector); /* it waits, and leaves the result in `state` */
  weft_layout_destroy(layout);
  weft_mechanism_destroy(gas);
  check(weft_finalize(context));
  double sum = 0;
  for (int cell = 0; cell < mesh.cell_count; cell++) sum += state[cell * width + 1 + water];
  return sum;
}

} // namespace

int main(int argc, char **argv) {
  int provided = 0, rank = 0, rank_count = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
  try {
    double water = simulate(make_mesh(rank, rank_count), argc > 1 ? argv[1] : "hydrogen.yaml");
    MPI_Allreduce(MPI_IN_PLACE, &water, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) std::printf("mean mass fraction of water: %.6E\n", water / (columns * rows));
  } catch (const std::exception &error) {
    std::fprintf(stderr, "finite_volume: %s\n", error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
