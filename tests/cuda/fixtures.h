#pragma once

#include <cuda_runtime.h>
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

extern "C" __global__ void no_arguments(void);
extern "C" __global__ void twenty(double *out, int8_t a, double b, uint8_t c, int64_t d, int16_t e,
                                  float f, bool g, uint64_t h, uint16_t i, int32_t j, int8_t k,
                                  size_t l, uint32_t m, double n, int16_t o, float p, uint8_t q,
                                  int64_t r, int8_t s);
extern "C" __global__ void structs(double *out, int8_t before, Wide wide, int8_t between, Mixed mixed);
extern "C" __global__ void geometry(double *out);
extern "C" __global__ void grid_sum(int *values, double *out);
__global__ void mangled(double *out, const double *in);

// The real inline functions, from inline.cu.
extern "C" bool real_make(const char *type, void *out);
extern "C" bool real_channel(const char *type, cudaChannelFormatDesc *out);
extern "C" cudaError_t real_occupancy(int form, int *grid, int *block, const void *func,
                                      size_t bytes, int limit, unsigned flags);
