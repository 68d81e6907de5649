/* The filter of `weft bench filter --device cuda` as one cusparseSpMM a step, with the fastest of its CSR algorithms.
 * b is added to the matrix's diagonal beforehand, and a real matrix takes a complex vector as two. */
#include "apps/bench/filter.h"
#include "apps/bench/peers/peer.h"
#include "apps/bench/peers/upload.cuh"

#include <algorithm>
#include <cusparse.h>

struct filter {
  cusparseHandle_t library;
  cusparseSpMatDescr_t matrix;
  cusparseDnMatDescr_t blocks[2];
  cudaDataType type;
  cusparseSpMMAlg_t algorithm;
  void *scratch;
};

static const double one[] = {1, 0}, minus_one[] = {-1, 0};
static const cusparseOperation_t as_is = CUSPARSE_OPERATION_NON_TRANSPOSE;

static void run_filter(void *data) {
  const filter &f = *static_cast<filter *>(data);
  for (int k = 0; k < FILTER_STEPS; k++)
    if (cusparseSpMM(f.library, as_is, as_is, one, f.matrix, f.blocks[k % 2], minus_one, f.blocks[1 - k % 2], f.type,
                     f.algorithm, f.scratch))
      abort();
}

static void make_matrix(matrix_recipe recipe, int width, filter &f) {
  const int64_t n = recipe_rows(recipe);
  recipe_csr csr = recipe_rows_from(recipe, 0, n);
  if (width == 2) filter_make_complex(&csr);
  std::vector<double> values(csr.values, csr.values + width * csr.starts[n]);
  for (double &value : values) value *= FILTER_A;
  for (int64_t i = 0; i < n; i++)
    for (int64_t e = csr.starts[i]; e < csr.starts[i + 1]; e++) values[width * e] += csr.columns[e] == i ? FILTER_B : 0;
  cusparseCreateCsr(&f.matrix, n, n, csr.starts[n], upload(std::vector<int>(csr.starts, csr.starts + n + 1)),
                    upload(std::vector<int>(csr.columns, csr.columns + csr.starts[n])), upload(values),
                    CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, f.type);
  recipe_free(&csr);
}

static bool prepare(filter &f, cusparseSpMMAlg_t algorithm) {
  size_t bytes = 0;
  f.algorithm = algorithm;
  if (cusparseSpMM_bufferSize(f.library, as_is, as_is, one, f.matrix, f.blocks[0], minus_one, f.blocks[1], f.type,
                              algorithm, &bytes))
    return false;
  f.scratch = upload(std::vector<char>(bytes));
  return !cusparseSpMM_preprocess(f.library, as_is, as_is, one, f.matrix, f.blocks[0], minus_one, f.blocks[1], f.type,
                                  algorithm, f.scratch);
}

static void time_case(const json_t *work, double budget, filter &f) {
  const matrix_recipe recipe = {peer_integer(work, "recipe", 0), peer_integer(work, "recipe", 1),
                                peer_integer(work, "recipe", 2)};
  const int width = 1 + peer_integer(work, "complex", 0), columns = 2 * FILTER_COLUMNS / width;
  f.type = width == 2 ? CUDA_C_64F : CUDA_R_64F;
  make_matrix(recipe, width, f);
  std::vector<double> values(recipe_rows(recipe) * 2 * FILTER_COLUMNS);
  cusparseCreateDnMat(&f.blocks[1], recipe_rows(recipe), columns, columns, upload(values), f.type, CUSPARSE_ORDER_ROW);
  for (size_t i = 0; i < values.size(); i++) values[i] = filter_input(i);
  double *x = upload(values), check = 0, best = HUGE_VAL;
  cusparseCreateDnMat(&f.blocks[0], recipe_rows(recipe), columns, columns, x, f.type, CUSPARSE_ORDER_ROW);
  if (!prepare(f, CUSPARSE_SPMM_CSR_ALG2)) abort();
  run_filter(&f);
  cudaMemcpy(values.data(), x, values.size() * sizeof(double), cudaMemcpyDeviceToHost);
  for (const double value : values) check += value * value;
  for (const cusparseSpMMAlg_t algorithm : {CUSPARSE_SPMM_CSR_ALG2, CUSPARSE_SPMM_CSR_ALG3, CUSPARSE_SPMM_CSR_ALG1})
    if (prepare(f, algorithm)) best = std::min(best, peer_time(run_filter, wait_for_products, &f, budget));
  peer_print(work, "cuSPARSE", 1e3 * best / FILTER_STEPS, json_real(check));
  free_uploads();
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  filter f = {};
  cusparseCreate(&f.library);
  for (json_t *work; (work = peer_next_case()); json_decref(work))
    if (json_object_get(work, "recipe")) time_case(work, argc > 1 ? 0.04 : 0.3, f);
  return MPI_Finalize();
}
