/* The bound for `weft bench halo --device cuda` on one rank: two plain copies of the bytes that are packed and
 * inserted. */
#include "apps/bench/peers/peer.h"
#include "apps/bench/ring.h"

struct copies {
  double *buffers[3];
  size_t bytes;
};

static void copy_twice(void *data) {
  const copies &c = *static_cast<copies *>(data);
  for (int i = 0; i < 2; i++) cudaMemcpyAsync(c.buffers[i + 1], c.buffers[i], c.bytes, cudaMemcpyDeviceToDevice);
}

static void wait_for_copies() { cudaDeviceSynchronize(); }

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  for (json_t *work; (work = peer_next_case()); json_decref(work)) {
    const ring r = {peer_integer(work, "ring", 0), peer_integer(work, "ring", 1), peer_integer(work, "ring", 2), 0};
    const size_t count = 2 * (size_t)r.count * r.block;
    double *values = peer_doubles(count);
    for (size_t i = 0; i < count; i++)
      values[i] = ring_value(0, (long)ring_index(&r, i / r.block) * r.block + i % r.block);
    copies c = {{}, count * sizeof *values};
    for (double *&buffer : c.buffers) cudaMalloc(&buffer, c.bytes);
    cudaMemcpy(c.buffers[0], values, c.bytes, cudaMemcpyHostToDevice);
    const double seconds = peer_time(copy_twice, wait_for_copies, &c, argc > 1 ? 0.3 : 1.5);
    memset(values, 0, c.bytes);
    cudaMemcpy(values, c.buffers[2], c.bytes, cudaMemcpyDeviceToHost);
    peer_print(work, "cudaMemcpy", 1e6 * seconds, json_real(ring_check(&r, values)));
    for (double *buffer : c.buffers) cudaFree(buffer);
    free(values);
  }
  return MPI_Finalize();
}
