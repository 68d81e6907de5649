/* The products of `weft bench spmv --device cuda` in cuSPARSE: the fastest of its CSR, COO and sliced algorithms,
 * launched one by one or as a CUDA graph. */
#include "apps/bench/matrices.h"
#include "apps/bench/peers/peer.h"
#include "apps/bench/peers/upload.cuh"

#include <algorithm>
#include <cusparse.h>
#include <vector>

struct product {
  cusparseHandle_t library;
  cusparseOperation_t operation;
  cusparseSpMatDescr_t matrix;
  cusparseSpMVAlg_t algorithm;
  cusparseDnVecDescr_t x, y;
  void *scratch;
};

static const double one = 1, zero = 0;

static void multiply(void *data) {
  const product &p = *static_cast<product *>(data);
  if (cusparseSpMV(p.library, p.operation, &one, p.matrix, p.x, &zero, p.y, CUDA_R_64F, p.algorithm, p.scratch) !=
      CUSPARSE_STATUS_SUCCESS)
    abort();
}

static void launch(void *graph) { cudaGraphLaunch(static_cast<cudaGraphExec_t>(graph), cudaStreamPerThread); }

static double time_as_graph(product &p, double budget) {
  cudaGraph_t graph;
  cudaGraphExec_t launchable;
  cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeThreadLocal);
  for (int i = 0; i < PRODUCTS_IN_A_GRAPH; i++) multiply(&p);
  if (cudaStreamEndCapture(cudaStreamPerThread, &graph) || cudaGraphInstantiate(&launchable, graph)) abort();
  const double seconds = peer_time(launch, wait_for_products, launchable, budget) / PRODUCTS_IN_A_GRAPH;
  cudaGraphExecDestroy(launchable);
  cudaGraphDestroy(graph);
  return seconds;
}

/* Infinite if cuSPARSE does not offer it. */
static double time_algorithm(product &p, double budget) {
  size_t bytes = 0;
  if (!p.matrix || cusparseSpMV_bufferSize(p.library, p.operation, &one, p.matrix, p.x, &zero, p.y, CUDA_R_64F,
                                           p.algorithm, &bytes) != CUSPARSE_STATUS_SUCCESS)
    return HUGE_VAL;
  p.scratch = upload(std::vector<char>(bytes));
  cusparseSpMV_preprocess(p.library, p.operation, &one, p.matrix, p.x, &zero, p.y, CUDA_R_64F, p.algorithm, p.scratch);
  const double seconds = peer_time(multiply, wait_for_products, &p, budget / 2);
  /* A graph saves a few microseconds a product, and no more. */
  return seconds > 500e-6 ? seconds : std::min(seconds, time_as_graph(p, budget / 2));
}

/* None if padding would make it three times as large. */
static cusparseSpMatDescr_t make_sliced(const recipe_csr &csr) {
  const int64_t n = csr.row_count, count = csr.starts[n];
  std::vector<int> starts = {0};
  for (int64_t first = 0; first < n; first += 32) {
    int64_t longest = 0;
    for (int64_t i = first; i < std::min(first + 32, n); i++)
      longest = std::max(longest, csr.starts[i + 1] - csr.starts[i]);
    if (starts.back() + 32 * longest > 3 * count) return nullptr;
    starts.push_back(starts.back() + 32 * longest);
  }
  std::vector<int> columns(starts.back(), -1);
  std::vector<double> values(starts.back());
  for (int64_t i = 0; i < n; i++) {
    for (int64_t e = csr.starts[i], slot = starts[i / 32] + i % 32; e < csr.starts[i + 1]; e++, slot += 32) {
      columns[slot] = csr.columns[e];
      values[slot] = csr.values[e];
    }
  }
  cusparseSpMatDescr_t matrix = nullptr;
  cusparseCreateSlicedEll(&matrix, n, n, count, starts.back(), 32, upload(starts), upload(columns), upload(values),
                          CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F);
  return matrix;
}

struct candidate {
  cusparseSpMatDescr_t matrix;
  cusparseSpMVAlg_t algorithm;
};

/* A descriptor keeps what was prepared for it, so each algorithm and orientation gets its own. */
static std::vector<candidate> make_candidates(matrix_recipe recipe) {
  const int64_t n = recipe_rows(recipe);
  recipe_csr csr = recipe_rows_from(recipe, 0, n);
  const int64_t count = csr.starts[n];
  std::vector<int> row_of(count);
  for (int64_t i = 0; i < n; i++) std::fill(row_of.begin() + csr.starts[i], row_of.begin() + csr.starts[i + 1], i);
  int *starts = upload(std::vector<int>(csr.starts, csr.starts + n + 1)), *rows = upload(row_of);
  int *columns = upload(std::vector<int>(csr.columns, csr.columns + count));
  double *values = upload(std::vector<double>(csr.values, csr.values + count));
  const cusparseSpMatDescr_t sliced = make_sliced(csr);
  std::vector<candidate> all;
  for (int transposed = 0; transposed < 2; transposed++) {
    for (const cusparseSpMVAlg_t algorithm : {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2, CUSPARSE_SPMV_COO_ALG1}) {
      all.push_back({nullptr, algorithm});
      if (algorithm == CUSPARSE_SPMV_COO_ALG1)
        cusparseCreateCoo(&all.back().matrix, n, n, count, rows, columns, values, CUSPARSE_INDEX_32I,
                          CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F);
      else
        cusparseCreateCsr(&all.back().matrix, n, n, count, starts, columns, values, CUSPARSE_INDEX_32I,
                          CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F);
    }
    all.push_back({sliced, CUSPARSE_SPMV_SELL_ALG1});
  }
  recipe_free(&csr);
  return all;
}

/* A matrix's transposed case follows its plain one. */
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  product p = {};
  cusparseCreate(&p.library);
  cusparseSetStream(p.library, cudaStreamPerThread);
  std::vector<candidate> candidates;
  for (json_t *work; (work = peer_next_case()); json_decref(work)) {
    const matrix_recipe recipe = {peer_integer(work, "recipe", 0), peer_integer(work, "recipe", 1),
                                  peer_integer(work, "recipe", 2)};
    const bool transposed = peer_integer(work, "transposed", 0);
    if (!transposed) free_uploads();
    if (!transposed) candidates = make_candidates(recipe);
    std::vector<double> values(recipe_rows(recipe));
    for (size_t i = 0; i < values.size(); i++) values[i] = recipe_input(i);
    double *y = upload(values);
    cusparseCreateDnVec(&p.x, values.size(), upload(values), CUDA_R_64F);
    cusparseCreateDnVec(&p.y, values.size(), y, CUDA_R_64F);
    p.operation = transposed ? CUSPARSE_OPERATION_TRANSPOSE : CUSPARSE_OPERATION_NON_TRANSPOSE;
    double best = HUGE_VAL, check = 0;
    for (int i = 0; i < 4; i++) {
      p.matrix = candidates[4 * transposed + i].matrix;
      p.algorithm = candidates[4 * transposed + i].algorithm;
      best = std::min(best, time_algorithm(p, argc > 1 ? 0.04 : 0.3));
    }
    cudaMemcpy(values.data(), y, values.size() * sizeof(double), cudaMemcpyDeviceToHost);
    for (const double value : values) check += value * value;
    peer_print(work, "cuSPARSE", 1e6 * best, json_real(check));
  }
  return MPI_Finalize();
}
