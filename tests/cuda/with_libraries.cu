// Shares types and a stream with the libraries.

#include <cuComplex.h>
#include <cublas_v2.h>
#include <cuda_bf16.h>

__global__ void ramp(__nv_bfloat16 *out) { out[threadIdx.x] = __int2bfloat16_rn(threadIdx.x + 1); }

__global__ void pulse(cuComplex *out) { out[threadIdx.x] = make_cuComplex(threadIdx.x == 1, 0); }

__global__ void iota(int *out) { out[threadIdx.x] = threadIdx.x; }

cublasStatus_t use_stream(cublasHandle_t handle, cudaStream_t stream) {
    return cublasSetStream(handle, stream);
}
