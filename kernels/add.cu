#include "add.h"

extern "C" __global__ void addKernel(const int *a, const int *b, int *c, int scale) {
    const unsigned int i = blockDim.x * blockIdx.x + threadIdx.x;
    if (i >= N) return;
    c[i] = a[i] + scale * b[i];
}
