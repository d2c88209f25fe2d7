__device__ int triple(int x);

__managed__ int result = -1;

__global__ void store_triple(int x) { result = triple(x); }
