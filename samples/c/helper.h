// What the C twins share. The Rust samples also explain errors and check their flags.
#pragma once

#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// Whether the status is `tolerated`. Exits if it is neither that nor success.
static inline bool checked(cudaError_t status, cudaError_t tolerated, const char *call,
                           const char *file, int line) {
    if (status != cudaSuccess && status != tolerated) {
        fprintf(stderr, "%s:%d: %s failed with %s (%d)\n", file, line, call,
                cudaGetErrorName(status), (int)status);
        exit(1);
    }
    return status == tolerated;
}

#define CHECK(call) checked(call, cudaSuccess, #call, __FILE__, __LINE__)
#define PENDING(call) checked(call, cudaErrorNotReady, #call, __FILE__, __LINE__)

static inline double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

// The N of --device=N, or `otherwise`.
static inline int requestedDevice(int argc, char **argv, int otherwise) {
    int device = otherwise;
    if (argc > 2 || (argc == 2 && (sscanf(argv[1], "--device=%d", &device) != 1 || device < 0))) {
        fprintf(stderr, "Usage: %s [--device=N]\n", argv[0]);
        exit(2);
    }
    return device;
}

static inline int attribute(enum cudaDeviceAttr which, int device) {
    int value;
    CHECK(cudaDeviceGetAttribute(&value, which, device));
    return value;
}

// The first usable device with the most cores times clock rate, or -1.
static inline int fastest(int count) {
    int best = -1;
    long long bestSpeed = -1;
    for (int device = 0; device < count; device++) {
        if (attribute(cudaDevAttrComputeMode, device) == cudaComputeModeProhibited) continue;
        int major = attribute(cudaDevAttrComputeCapabilityMajor, device);
        int minor = attribute(cudaDevAttrComputeCapabilityMinor, device);
        long long speed = major == 7 || ((major == 6 || major == 8) && minor == 0) ? 64 : 128;
        speed *= attribute(cudaDevAttrMultiProcessorCount, device);
        speed *= attribute(cudaDevAttrClockRate, device);
        if (speed > bestSpeed) {
            best = device;
            bestSpeed = speed;
        }
    }
    return best;
}

static inline int findCudaDevice(int requested) {
    int count;
    struct cudaDeviceProp props;
    CHECK(cudaGetDeviceCount(&count));
    int device = requested >= 0 ? requested : fastest(count);
    CHECK(cudaSetDevice(device));
    CHECK(cudaGetDeviceProperties(&props, device));
    printf("GPU Device %d: \"%s\" with compute capability %d.%d\n\n", device, props.name,
           props.major, props.minor);
    return device;
}

// Some installs lack cuda_profiler_api.h.
extern "C" cudaError_t cudaProfilerStart(void);
extern "C" cudaError_t cudaProfilerStop(void);
