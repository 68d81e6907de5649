/* Loads BLAS and cuBLAS, and keeps cuBLAS's handles. */
#include "lib/linalg/blas.h"

#include "lib/runtime/context.h"
#include "lib/runtime/gpu.h"
#include "lib/runtime/submit.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct weft_blas {
  weft_context *context;
  weft_watcher watcher;
  volatile int failed;
  int (*destroy_handle)(void *handle);
  weft_dense_library homes[]; /* as the context's */
};

typedef struct {
  const char *name;
  void *pointer; /* to a function pointer */
} symbol;

/* A library stays loaded until the program ends. */
static weft_status load(const char *variable, const char *usual, const symbol *symbols, int count, void **library) {
  const char *given = getenv(variable), *file = given && *given ? given : usual;
  WEFT_CHECK(*file, WEFT_ERROR_UNSUPPORTED,
             "products with small matrices need a BLAS, and Weft was configured without one: name its file in %s",
             variable);
  *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
  WEFT_CHECK(*library, WEFT_ERROR_UNSUPPORTED, "products with small matrices need %s, or the library that %s names: %s",
             usual, variable, dlerror());
  for (const symbol *s = symbols; s < symbols + count; s++) {
    void *address = dlsym(*library, s->name);
    WEFT_CHECK(address, WEFT_ERROR_UNSUPPORTED, "%s has no function %s", file, s->name);
    memcpy(s->pointer, (const void *)&address, sizeof address);
  }
  return WEFT_OK;
}

static weft_status open_cpu(weft_dense_library *home) {
  void *library = NULL;
  const symbol symbols[] = {{"dgemm_", (void *)&home->cpu[0]}, {"zgemm_", (void *)&home->cpu[1]}};
  WEFT_TRY(load("WEFT_BLAS", WEFT_BLAS_FILE, symbols, WEFT_COUNT(symbols), &library));
  /* Each core has a worker already, and OpenBLAS would start a thread on all of them for each. */
  void *address = dlsym(library, "openblas_set_num_threads");
  void (*set_threads)(int) = NULL;
  memcpy((void *)&set_threads, (const void *)&address, sizeof address);
  if (set_threads) set_threads(1);
  return WEFT_OK;
}

#ifdef WEFT_HAVE_CUDA

static weft_status open_gpu(weft_blas *blas, int device, weft_dense_library *home) {
  char usual[32];
  (void)snprintf(usual, sizeof usual, "libcublas.so.%d", CUDART_VERSION / 1000);
  void *library = NULL;
  int (*create_handle)(void **handle) = NULL;
  const symbol symbols[] = {
      {"cublasDgemmStridedBatched", (void *)&home->gpu[0]}, {"cublasZgemmStridedBatched", (void *)&home->gpu[1]},
      {"cublasSetStream_v2", (void *)&home->set_stream},    {"cublasSetWorkspace_v2", (void *)&home->set_workspace},
      {"cublasCreate_v2", (void *)&create_handle},          {"cublasDestroy_v2", (void *)&blas->destroy_handle}};
  WEFT_TRY(load("WEFT_CUBLAS", usual, symbols, WEFT_COUNT(symbols), &library));
  home->workspace = weft_gpu_allocate(device, WEFT_DENSE_WORKSPACE);
  WEFT_CHECK(home->workspace && create_handle, WEFT_ERROR_MEMORY, "out of GPU memory for cuBLAS");
  const int before = weft_gpu_switch_to(device), status = create_handle(&home->handle);
  weft_gpu_switch_to(before);
  WEFT_CHECK(status == 0, WEFT_ERROR_RUNTIME, "cuBLAS could not start (status %d)", status);
  return WEFT_OK;
}

#endif

static weft_status open_home(weft_blas *blas, int home) {
#ifdef WEFT_HAVE_CUDA
  if (weft_home_is_gpu(blas->context, home))
    return open_gpu(blas, starpu_worker_get_devid(weft_home(blas->context, home)), &blas->homes[home]);
#endif
  return open_cpu(&blas->homes[home]);
}

static weft_status explain(void *owner) {
  weft_blas *blas = owner;
  const bool failed = blas->failed;
  blas->failed = 0;
  WEFT_CHECK(!failed, WEFT_ERROR_RUNTIME, "cuBLAS refused a product with a small matrix");
  return WEFT_OK;
}

static weft_status create(weft_context *context, weft_blas **made) {
  weft_blas *blas = *made = calloc(1, sizeof *blas + (size_t)context->home_count * sizeof *blas->homes);
  WEFT_CHECK(blas, WEFT_ERROR_MEMORY, "out of memory");
  blas->context = context;
  blas->watcher = (weft_watcher){.explain = explain, .owner = blas};
  weft_alarm_watch(context, &blas->watcher);
  for (int home = 0; home < context->home_count; home++) WEFT_TRY(open_home(blas, home));
  return WEFT_OK;
}

weft_status weft_blas_need(weft_context *context, weft_blas **blas) {
  if (*blas) return WEFT_OK;
  const weft_status status = weft_agree(context, create(context, blas));
  if (status == WEFT_OK) return WEFT_OK;
  weft_blas_destroy(*blas);
  *blas = NULL;
  return status;
}

void weft_blas_destroy(weft_blas *blas) {
  if (!blas) return;
  weft_alarm_unwatch(blas->context, &blas->watcher);
  for (weft_dense_library *home = blas->homes; home < blas->homes + blas->context->home_count; home++) {
    if (home->handle) blas->destroy_handle(home->handle);
    if (home->workspace) weft_gpu_free(home->workspace);
  }
  free(blas);
}

void weft_blas_lend(weft_blas *blas, int part, weft_dense_arguments *arguments) {
  arguments->library = blas->homes[part % blas->context->home_count];
  arguments->failed = &blas->failed;
  arguments->alarm = weft_alarm_flag(blas->context);
}
