// Small programs for tests/trace/. `PROGRAM NAME` runs a scenario, and `PROGRAM NAME other` its
// variant, which stands for a port.

#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <initializer_list>

const int N = 256;
const size_t BYTES = N * sizeof(float);

// Whether this run is the variant.
static bool other;

#define OK(call) ((call) == 0 ? (void)0 : (fprintf(stderr, "%s failed\n", #call), exit(3)))
#define SCENARIO(name) Scenario{#name, name}

struct Scenario {
    const char *name;
    void (*run)();
};

static int run(int argc, char **argv, std::initializer_list<Scenario> scenarios) {
    other = argc > 2;
    for (Scenario scenario : scenarios) {
        if (strcmp(scenario.name, argv[1]) != 0) continue;
        scenario.run();
        OK(cudaGetLastError());
        return 0;
    }
    return 4;
}

static float *on_device(size_t bytes = BYTES) {
    float *memory;
    OK(cudaMalloc(&memory, bytes));
    OK(cudaMemset(memory, 0, bytes));
    return memory;
}

static float *pinned(size_t bytes = BYTES) {
    float *memory;
    OK(cudaMallocHost(&memory, bytes));
    memset(memory, 0, bytes);
    return memory;
}

static cudaStream_t new_stream() {
    cudaStream_t stream;
    OK(cudaStreamCreate(&stream));
    return stream;
}

// 0, 1, 2 and so on, but element 10 is -1 if `is_wrong`.
static float *fill(float *values, bool is_wrong, int count = N) {
    for (int i = 0; i < count; i++) values[i] = i;
    if (is_wrong) values[10] = -1;
    return values;
}

// Brings a result back by an asynchronous copy.
static void fetch(const void *result, size_t bytes = BYTES) {
    OK(cudaMemcpyAsync(pinned(bytes), result, bytes, cudaMemcpyDeviceToHost, 0));
    OK(cudaStreamSynchronize(0));
}
