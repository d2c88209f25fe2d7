__device__ int triple(int x);

__managed__ int result = -1;
CUDA_SYS_VARIABLE(result, result)

__global__ void store_triple(int x) { result = triple(x); }
CUDA_SYS_KERNEL(store_triple, store_triple)
