#include <cooperative_groups.h>
#include <initializer_list>
#include <stdint.h>

struct alignas(64) Wide {
    char tag;
    double values[3];
};

struct Mixed {
    uint8_t small;
    float4 vector;
    cudaStream_t handle;
    uint16_t last;
};

__constant__ float weights[3];
__device__ int launches;

template <class... T> __device__ void store(double *out, T... values) {
    for (double value : {(double)values...}) *out++ = value;
}

extern "C" __global__ void no_arguments(void) { launches++; }

extern "C" __global__ void twenty(double *out, int8_t a, double b, uint8_t c, int64_t d, int16_t e,
                                  float f, bool g, uint64_t h, uint16_t i, int32_t j, int8_t k,
                                  size_t l, uint32_t m, double n, int16_t o, float p, uint8_t q,
                                  int64_t r, int8_t s) {
    store(out, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s);
}

extern "C" __global__ void structs(double *out, int8_t before, Wide wide, int8_t between, Mixed mixed) {
    store(out, before, wide.tag, wide.values[2], between, mixed.small, mixed.vector.x,
          mixed.vector.w, (size_t)mixed.handle, mixed.last);
}

extern "C" __global__ void geometry(double *out) {
    unsigned shared;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(shared));
    store(out, gridDim.x, gridDim.y, gridDim.z, blockDim.x, blockDim.y, blockDim.z, shared);
}

extern "C" __global__ void grid_sum(int *values, double *out) {
    values[blockIdx.x] = blockIdx.x + 1;
    cooperative_groups::this_grid().sync();
    if (blockIdx.x != 0) return;
    for (unsigned i = 0; i < gridDim.x; i++) *out += values[i];
}

__global__ void mangled(double *out, const double *in) { out[1] = *in + 1; }

namespace inner {
template <class T, int Index> __global__ void weigh(double *out, T value) { *out = weights[Index] * value; }
static __global__ void pass(double *out, Wide wide) { *out = wide.values[0]; }
} // namespace inner

// Its largest block is no whole number of warps.
__global__ void __launch_bounds__(200) bounded(double *out) { *out = 0; }
