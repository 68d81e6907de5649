/* A template: the CPU cell functions of degree WEFT_DEGREE, and a table of them. */
#define WEFT_NAMED(name) WEFT_JOIN(name, WEFT_DEGREE)

#if WEFT_DEGREE <= WEFT_PHYSICS_MAX_DEGREE && WEFT_PHYSICS_DIMENSION != 3
static void WEFT_NAMED(weft_square_)(const weft_team *team, const weft_cell_job *job) {
  weft_cpu_cell(2, WEFT_DEGREE + 1, WEFT_DEGREE + 1, *team, job);
}
static void WEFT_NAMED(weft_fine_square_)(const weft_team *team, const weft_cell_job *job) {
  weft_cpu_cell(2, WEFT_DEGREE + 1, WEFT_DEGREE + 2, *team, job);
}
#endif

#if WEFT_DEGREE <= WEFT_PHYSICS_MAX_DEGREE && WEFT_PHYSICS_DIMENSION != 2
static void WEFT_NAMED(weft_cube_)(const weft_team *team, const weft_cell_job *job) {
  weft_cpu_cell(3, WEFT_DEGREE + 1, WEFT_DEGREE + 1, *team, job);
}
static void WEFT_NAMED(weft_fine_cube_)(const weft_team *team, const weft_cell_job *job) {
  weft_cpu_cell(3, WEFT_DEGREE + 1, WEFT_DEGREE + 2, *team, job);
}
#endif

/* By dimension, and then by the number of points. */
static const weft_cell_function WEFT_NAMED(weft_cells_of_degree_)[2][2] = {
#if WEFT_DEGREE <= WEFT_PHYSICS_MAX_DEGREE && WEFT_PHYSICS_DIMENSION != 3
    {WEFT_NAMED(weft_square_), WEFT_NAMED(weft_fine_square_)},
#else
    {NULL, NULL},
#endif
#if WEFT_DEGREE <= WEFT_PHYSICS_MAX_DEGREE && WEFT_PHYSICS_DIMENSION != 2
    {WEFT_NAMED(weft_cube_), WEFT_NAMED(weft_fine_cube_)}
#endif
};

#undef WEFT_NAMED
#undef WEFT_DEGREE
