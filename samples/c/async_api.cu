// The CPU runs on while the GPU copies and computes. The twin of ../async_api.rs.
//
//     nvcc samples/c/async_api.cu -o async_api_c

#include "../../kernels/increment.cu"
#include "helper.h"

static bool correct_output(const int *data, size_t n, int x) {
    for (size_t i = 0; i < n; i++) {
        if (data[i] != x) {
            fprintf(stderr, "Mismatch: data[%zu] is %d, not %d\n", i, data[i], x);
            return false;
        }
    }
    return true;
}

int main(int argc, char **argv) {
    int requested = requestedDevice(argc, argv, -1);
    printf("[%s] - Starting...\n", argv[0]);

    int devID = findCudaDevice(requested);
    struct cudaDeviceProp deviceProps;
    CHECK(cudaGetDeviceProperties(&deviceProps, devID));
    printf("CUDA device [%s]\n", deviceProps.name);

    size_t n = 16 * 1024 * 1024;
    size_t nbytes = n * sizeof(int);
    int value = 26;

    int *a = NULL;
    CHECK(cudaMallocHost((void **)&a, nbytes));
    memset(a, 0, nbytes);

    int *d_a = NULL;
    CHECK(cudaMalloc((void **)&d_a, nbytes));
    CHECK(cudaMemset(d_a, 255, nbytes));

    dim3 threads(512);
    dim3 blocks(n / threads.x);

    cudaEvent_t start, stop;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&stop));

    // The runtime loads a kernel at its first use, and may wait for queued work to do so. Asking
    // for its attributes loads it now, so that the launch below does not wait for the copy.
    struct cudaFuncAttributes attributes;
    CHECK(cudaFuncGetAttributes(&attributes, (const void *)increment_kernel));

    CHECK(cudaDeviceSynchronize());
    float gpu_time = 0.0f;

    CHECK(cudaProfilerStart());
    double timer = milliseconds();
    CHECK(cudaEventRecord(start, 0));
    CHECK(cudaMemcpyAsync(d_a, a, nbytes, cudaMemcpyHostToDevice, 0));
    increment_kernel<<<blocks, threads, 0, 0>>>(d_a, value);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpyAsync(a, d_a, nbytes, cudaMemcpyDeviceToHost, 0));
    CHECK(cudaEventRecord(stop, 0));
    double cpu_time = milliseconds() - timer;
    CHECK(cudaProfilerStop());

    unsigned long long counter = 0;
    while (PENDING(cudaEventQuery(stop))) {
        counter += 1;
    }
    CHECK(cudaEventElapsedTime(&gpu_time, start, stop));

    printf("time spent executing by the GPU: %.2f\n", gpu_time);
    printf("time spent by CPU in CUDA calls: %.2f\n", cpu_time);
    printf("CPU executed %llu iterations while waiting for GPU to finish\n", counter);

    bool correct = correct_output(a, n, value);

    CHECK(cudaEventDestroy(start));
    CHECK(cudaEventDestroy(stop));
    CHECK(cudaFreeHost(a));
    CHECK(cudaFree(d_a));

    return correct ? EXIT_SUCCESS : EXIT_FAILURE;
}
