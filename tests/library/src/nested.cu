// Compiled into two libraries, with FACTOR as 3 and as 5. Each has the device runtime linked in.

__device__ int factor = FACTOR;

extern "C" __global__ void scale(int *x) { *x *= factor; }

__global__ void scale_from_kernel(int *x) { scale<<<1, 1>>>(x); }
