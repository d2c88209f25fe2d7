#include "probes.h"

__constant__ int table[4] = {1, 2, 3, 4};
__device__ int global = 7;
CUDA_SYS_VARIABLE(table, table)
CUDA_SYS_VARIABLE(global, global)

extern "C" {
__global__ void nothing(void) {}
__global__ void store(void *to, int value) { *(int *)to = value; }
__global__ void add(void *to, int value) { atomicAdd((int *)to, value); }
__global__ void copy(void *to, const void *from) { *(int *)to = *(const int *)from; }
__global__ void trap(void) { __trap(); }
__global__ void __launch_bounds__(128) bounded(void) {}
__global__ void table_to_global(void) { global = table[0]; }
}

__global__ void mangled(char, double) {}
