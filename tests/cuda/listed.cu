// Given to `file`, so Rust gets only what listed.h and the two macros name.

#include "listed.h"

__managed__ int total = 1;
CUDA_SYS_VARIABLE(total, total)

__global__ void advance(Step step) { total += step.size * step.count; }

template <int Factor> __global__ void multiply_add(int addend) { total = total * Factor + addend; }
CUDA_SYS_KERNEL(double_and_add, multiply_add<2>)
