#include "kernels.h"

__constant__ float coefficients[3];
CUDA_SYS_VARIABLE(coefficients, coefficients)

// Evaluates the polynomial at evenly spaced points.
template <class T> __global__ void evaluate(T *out, Samples samples) {
    unsigned int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= samples.count) return;
    T x = samples.start + i * samples.step;
    out[i] = coefficients[0] + x * (coefficients[1] + x * coefficients[2]);
}
CUDA_SYS_KERNEL(evaluate_f64, evaluate<double>)
