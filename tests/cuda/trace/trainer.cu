// Trains a tiny model to predict the next token: an embedding, a hidden layer and a softmax. cuBLAS
// does the products, and atomics the other sums, so no two runs give quite the same numbers.
// `examples/trainer.rs` is its port.

#include <cublas_v2.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// The vocabulary, the width of each layer and the batch have one size, so that a wrong operand is
// still in bounds.
const int SIDE = 128, CELLS = SIDE * SIDE, STEPS = 10;
// The parameters are the embedding, the hidden layer's weights and the output's.
const int PARAMETERS = 3 * CELLS;

struct Adam {
    bool decays;
    float rate, beta1, beta2;
    short step;
    float *mean, *square;
};

__global__ void embed(float *out, const float *table, const int *tokens) {
    out[blockIdx.x * SIDE + threadIdx.x] = table[tokens[blockIdx.x] * SIDE + threadIdx.x];
}

__global__ void embed_backward(float *table, const float *out, const int *tokens) {
    atomicAdd(&table[tokens[blockIdx.x] * SIDE + threadIdx.x], out[blockIdx.x * SIDE + threadIdx.x]);
}

__global__ void squash(float *values) {
    int i = blockIdx.x * SIDE + threadIdx.x;
    values[i] = tanhf(values[i]);
}

__global__ void squash_backward(float *gradients, const float *values) {
    int i = blockIdx.x * SIDE + threadIdx.x;
    gradients[i] *= 1 - values[i] * values[i];
}

// Adds to the loss, and leaves the gradients in place of the logits.
__global__ void classify(float *logits, float *loss, const int *targets) {
    __shared__ float total;
    int i = blockIdx.x * SIDE + threadIdx.x;
    bool is_target = threadIdx.x == targets[blockIdx.x];
    if (threadIdx.x == 0) total = 0;
    __syncthreads();
    atomicAdd(&total, expf(logits[i]));
    __syncthreads();
    float probability = expf(logits[i]) / total;
    if (is_target) atomicAdd(loss, -logf(probability));
    logits[i] = (probability - is_target) / SIDE;
}

__global__ void update(float *parameters, const float *gradients, Adam adam) {
    int i = blockIdx.x * SIDE + threadIdx.x;
    adam.mean[i] = adam.beta1 * adam.mean[i] + (1 - adam.beta1) * gradients[i];
    adam.square[i] = adam.beta2 * adam.square[i] + (1 - adam.beta2) * gradients[i] * gradients[i];
    float mean = adam.mean[i] / (1 - powf(adam.beta1, adam.step));
    float square = adam.square[i] / (1 - powf(adam.beta2, adam.step));
    parameters[i] -= adam.rate * (mean / (sqrtf(square) + 1e-6f) + adam.decays * 0.01f * parameters[i]);
}

static cublasHandle_t blas;

static float *zeros(int count) {
    float *memory;
    cudaMalloc(&memory, count * sizeof(float));
    cudaMemset(memory, 0, count * sizeof(float));
    return memory;
}

static void multiply(float *out, const float *a, const float *b, const char *turns, float alpha, float beta) {
    cublasOperation_t first = turns[0] == 'T' ? CUBLAS_OP_T : CUBLAS_OP_N;
    cublasOperation_t second = turns[1] == 'T' ? CUBLAS_OP_T : CUBLAS_OP_N;
    cublasSgemm(blas, first, second, SIDE, SIDE, SIDE, &alpha, a, SIDE, b, SIDE, &beta, out, SIDE);
}

int main() {
    static float host[PARAMETERS];
    static int text[SIDE + STEPS];
    for (int i = 0; i < PARAMETERS; i++) host[i] = (i * 7919 % 1009 - 504) / 4096.f;
    for (int i = 0; i < SIDE + STEPS; i++) text[i] = i * i % 23;
    if (cublasCreate(&blas) != CUBLAS_STATUS_SUCCESS) return 1;
    float *weights = zeros(PARAMETERS), *gradients = zeros(PARAMETERS), *moments = zeros(2 * PARAMETERS);
    float *embedded = zeros(CELLS), *hidden = zeros(CELLS), *logits = zeros(CELLS), *back = zeros(CELLS);
    float *loss = zeros(1);
    int *tokens = (int *)zeros(SIDE + STEPS);
    cudaMemcpy(weights, host, sizeof host, cudaMemcpyHostToDevice);
    cudaMemcpy(tokens, text, sizeof text, cudaMemcpyHostToDevice);

    for (short step = 0; step < STEPS; step++) {
        cudaMemset(gradients, 0, sizeof host);
        cudaMemset(loss, 0, sizeof(float));
        embed<<<SIDE, SIDE>>>(embedded, weights, tokens + step);
        multiply(hidden, weights + CELLS, embedded, "NN", 1, 0);
        squash<<<SIDE, SIDE>>>(hidden);
        multiply(logits, weights + 2 * CELLS, hidden, "NN", 1, 0);
        classify<<<SIDE, SIDE>>>(logits, loss, tokens + step + 1);
        multiply(gradients + 2 * CELLS, logits, hidden, "NT", 1, 1);
        multiply(back, weights + 2 * CELLS, logits, "TN", 1, 0);
        squash_backward<<<SIDE, SIDE>>>(back, hidden);
        multiply(gradients + CELLS, back, embedded, "NT", 1, 1);
        multiply(hidden, weights + CELLS, back, "TN", 1, 0);
        embed_backward<<<SIDE, SIDE>>>(gradients, hidden, tokens + step);
        Adam adam = {true, 1e-3f, 0.9f, 0.999f, short(step + 1), moments, moments + PARAMETERS};
        update<<<PARAMETERS / SIDE, SIDE>>>(weights, gradients, adam);
        float sum;
        cudaMemcpy(&sum, loss, sizeof sum, cudaMemcpyDeviceToHost);
        printf("step %d: loss %.6f\n", step, sum / SIDE);
    }
    cudaMemcpy(host, weights, sizeof host, cudaMemcpyDeviceToHost);
    return cudaDeviceSynchronize() != cudaSuccess;
}
