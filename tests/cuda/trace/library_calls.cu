// Calls to NVIDIA's libraries. The variant of each but the last two makes a mistake.

#include <cublas_v2.h>
#include <cuda_bf16.h>
#include <cufft.h>
#include <curand.h>
#include <cusparse.h>

#include <vector>

#include "scenario.h"

const int SIDE = 128, CELLS = SIDE * SIDE;
const float ONE = 1, ZERO = 0;

template <class T> static T *upload(const std::vector<T> &values) {
    T *uploaded = (T *)on_device(values.size() * sizeof(T));
    OK(cudaMemcpy(uploaded, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
    return uploaded;
}

template <class T> static T *matrix(int period) {
    std::vector<T> values;
    for (int i = 0; i < CELLS; i++) values.push_back(T(float(i % period)));
    return upload(values);
}

static cublasHandle_t blas() {
    cublasHandle_t handle;
    OK(cublasCreate(&handle));
    return handle;
}

static void multiply(bool is_swapped, cublasOperation_t first) {
    float *a = matrix<float>(7), *b = matrix<float>(5), *c = on_device(CELLS * sizeof(float));
    if (is_swapped) std::swap(a, b);
    OK(cublasSgemm(blas(), first, CUBLAS_OP_N, SIDE, SIDE, SIDE, &ONE, a, SIDE, b, SIDE, &ZERO, c, SIDE));
    fetch(c, CELLS * sizeof(float));
}

static void swapped() { multiply(other, CUBLAS_OP_N); }

static void transposed() { multiply(false, other ? CUBLAS_OP_T : CUBLAS_OP_N); }

static void swapped_bf16() {
    __nv_bfloat16 *a = matrix<__nv_bfloat16>(7), *b = matrix<__nv_bfloat16>(5), *c = matrix<__nv_bfloat16>(1);
    if (other) std::swap(a, b);
    OK(cublasGemmEx(blas(), CUBLAS_OP_N, CUBLAS_OP_N, SIDE, SIDE, SIDE, &ONE, a, CUDA_R_16BF, SIDE, b, CUDA_R_16BF, SIDE,
                    &ZERO, c, CUDA_R_16BF, SIDE, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    fetch(c, CELLS * sizeof *c);
}

// The result goes straight to a variable of the host's.
static void dot() {
    float *a = matrix<float>(7), *b = matrix<float>(5), product;
    OK(cublasSdot(blas(), CELLS, a, 1, other ? a : b, 1, &product));
}

static void direction() {
    cufftComplex *signal = (cufftComplex *)matrix<float>(7);
    cufftHandle plan;
    OK(cufftPlan1d(&plan, N, CUFFT_C2C, 1));
    OK(cufftExecC2C(plan, signal, signal, other ? CUFFT_INVERSE : CUFFT_FORWARD));
    fetch(signal);
}

static void seed() {
    float *values = on_device();
    curandGenerator_t generator;
    OK(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT));
    OK(curandSetPseudoRandomGeneratorSeed(generator, other ? 2 : 1));
    OK(curandGenerateUniform(generator, values, N));
    fetch(values);
}

// cuBLAS polls to see which of its workspaces are free. The variant gives the GPU less time.
static void four_streams() {
    float *a = matrix<float>(7), *products = on_device();
    cudaStream_t streams[] = {new_stream(), new_stream(), new_stream(), new_stream()};
    cublasHandle_t handle = blas();
    OK(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
    for (int i = 0; i < 64; i++) {
        OK(cublasSetStream(handle, streams[i % 4]));
        OK(cublasSdot(handle, CELLS - i, a, 1, a + i, 1, products + i));
        for (volatile int spin = other ? 0 : 200000; spin > 0; spin = spin - 1) {}
    }
    fetch(products);
}

static void sparse() {
    std::vector<int> indices;
    for (int i = 0; i <= N; i++) indices.push_back(i);
    int *diagonal = upload(indices);
    float *values = matrix<float>(7), *product = on_device();
    cusparseHandle_t handle;
    cusparseSpMatDescr_t a;
    cusparseDnVecDescr_t x, y;
    size_t size;
    OK(cusparseCreate(&handle));
    OK(cusparseCreateCsr(&a, N, N, N, diagonal, diagonal, values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
    OK(cusparseCreateDnVec(&x, N, values, CUDA_R_32F));
    OK(cusparseCreateDnVec(&y, N, product, CUDA_R_32F));
    OK(cusparseSpMV_bufferSize(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &ONE, a, x, &ZERO, y, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, &size));
    OK(cusparseSpMV(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &ONE, a, x, &ZERO, y, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, on_device(size + 1)));
    fetch(product);
}

int main(int argc, char **argv) {
    return run(argc, argv, {
        SCENARIO(swapped), SCENARIO(transposed), SCENARIO(swapped_bf16), SCENARIO(dot), SCENARIO(direction),
        SCENARIO(seed), SCENARIO(four_streams), SCENARIO(sparse),
    });
}
