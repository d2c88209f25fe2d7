// A whole CUDA C program, as it was before the port. src/main.rs has taken over its `main`.

#include <stdio.h>
#include <vector>

#define BLOCK 256

struct Samples {
    float start;
    float step;
    int count;
};

__constant__ float coefficients[3];

// Evaluates the polynomial at evenly spaced points.
template <class T> __global__ void evaluate(T *out, Samples samples) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= samples.count) return;
    T x = samples.start + i * samples.step;
    out[i] = coefficients[0] + x * (coefficients[1] + x * coefficients[2]);
}

static bool verify(const double *results, Samples samples) {
    for (int i = 0; i < samples.count; i++) {
        double x = samples.start + i * samples.step;
        if (results[i] != 1 + 2 * x + 3 * x * x) return false;
    }
    return true;
}

int main() {
    float polynomial[3] = {1, 2, 3};
    Samples samples = {-1.0f, 0.5f, 1000};
    std::vector<double> results(samples.count);
    size_t bytes = results.size() * sizeof(double);

    double *out;
    cudaMemcpyToSymbol(coefficients, polynomial, sizeof polynomial);
    cudaMalloc(&out, bytes);
    evaluate<<<(samples.count + BLOCK - 1) / BLOCK, BLOCK>>>(out, samples);
    cudaMemcpy(results.data(), out, bytes, cudaMemcpyDeviceToHost);
    cudaFree(out);

    bool correct = verify(results.data(), samples);
    puts(correct ? "The results are right." : "The results are wrong.");
    return !correct;
}
