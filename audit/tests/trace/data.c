// Made-up calls that move data. What a GPU would write is written here, just before the wait.

#include <stdlib.h>
#include <sys/mman.h>

#include "stand_in.h"

static struct Kernel twice = {"_Z5twicePf", {8}};

static void launch(void *values, cudaStream_t stream) {
    void *arguments[] = {&values};
    inside = (struct Inside){&twice, arguments};
    OK(cudaLaunchKernel, 7000, launch, {1, 1, 1}, {4, 1, 1}, arguments, 0, stream);
}

static void on_two_streams(float *device, int is_wrong) {
    static float values[8];
    void *pinned = values;
    cudaStream_t first = fresh(), second = fresh();
    OK(cudaHostAlloc, 3020, &pinned, sizeof values, 0);
    OK(cudaStreamCreate, 3020, &first);
    OK(cudaStreamCreate, 3020, &second);
    OK(cudaMemcpyAsync, 3020, values, device, 16, cudaMemcpyDeviceToHost, first);
    OK(cudaMemcpyAsync, 3020, values + 4, device + 4, 16, cudaMemcpyDeviceToHost, second);
    values[1] = is_wrong ? 1.000001f : 1;
    OK(cudaStreamSynchronize, 3020, first);
    values[1] = 0, values[5] = 2;
    OK(cudaStreamSynchronize, 3020, second);

    // Nothing waits for these, and the second overwrites the first.
    for (int i = 0; i < 2; i++) OK(cudaMemcpyAsync, 3020, values, device, 16, cudaMemcpyDeviceToHost, first);
}

static void in_managed_memory(void) {
    static float values[4] = {1, 2, 3, 4};
    void *managed = values;
    OK(cudaMallocManaged, 6000, &managed, sizeof values, 1);
    for (int round = 0; round < 2; round++) {
        launch(managed, cudaStreamPerThread);
        launch(managed, cudaStreamPerThread);
        values[0] *= 4;
        OK(cudaStreamSynchronize, 3020, cudaStreamPerThread);
    }
}

void move_data(int is_wrong) {
    float *device = allocate(32), *next = device + 8, rows[4] = {0};
    void *unreadable = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    OK(cudaMalloc, 3020, (void **)&next, 32);
    OK(cudaMemcpy, 3020, unreadable, device, 16, cudaMemcpyDefault);
    OK(cudaMemcpy2D, 3020, device, 16, rows, 8, 8, 2, cudaMemcpyHostToDevice);
    inside.variable = "_ZN2ns5tableE";
    OK(cudaMemcpyToSymbol, 3020, fresh(), (float *[]){next + 1, device}, 16, 0, cudaMemcpyHostToDevice);
    launch(device, NULL);
    cublasSscal_v2(device, 2);
    in_managed_memory();
    on_two_streams(device, is_wrong);
}

// The host may use half of the allocation while the next kernel has the other half.
static void double_buffered(void) {
    static float values[4];
    void *managed = values;
    cudaEvent_t event = fresh();
    OK(cudaMallocManaged, 6000, &managed, sizeof values, 1);
    launch(values, NULL);
    OK(cudaEventRecord, 3020, event, NULL);
    launch(values + 2, NULL);
    OK(cudaEventSynchronize, 3020, event);
    launch(values, NULL);
    OK(cudaStreamSynchronize, 3020, NULL);
}

void move_elusive_data(void) {
    static float values[4];
    void *device = allocate(12288), *pinned = values;
    double_buffered();
    OK(cudaHostAlloc, 3020, &pinned, sizeof values, 0);
    for (int round = 0; round < 2; round++) {
        OK(cudaMemcpyAsync, 3020, pinned, device, 16, cudaMemcpyDeviceToHost, NULL);
        OK(cudaLaunchHostFunc, 10000, NULL, free, NULL);
    }
    OK(cudaStreamSynchronize, 3020, NULL);

    // The second copy leaves most of the first.
    OK(cudaMemcpyAsync, 3020, pinned, device, 16, cudaMemcpyDeviceToHost, NULL);
    OK(cudaMemcpyAsync, 3020, pinned, device, 4, cudaMemcpyDeviceToHost, NULL);
    OK(cudaStreamSynchronize, 3020, NULL);

    char *guarded = mmap(NULL, 12288, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(guarded + 4096, 4096, PROT_NONE);
    OK(cudaMemcpy, 3020, guarded, device, 12288, cudaMemcpyDefault);
}

// Leaves a result pending across a function that is newer than the tracer.
void cross_unknown_call(void) {
    static float values[4];
    void *device = allocate(16), *pinned = values;
    OK(cudaHostAlloc, 3020, &pinned, sizeof values, 0);
    OK(cudaMemcpyAsync, 3020, pinned, device, 16, cudaMemcpyDeviceToHost, NULL);
    report(CUPTI_CB_DOMAIN_RUNTIME_API, 9999, "cudaFromTheFuture", NULL, 0);
    OK(cudaStreamSynchronize, 3020, NULL);
}

void reset_one_device(void) {
    context = (CUcontext)1;
    void *kept = allocate(16);
    context = (CUcontext)2;
    void *lost = allocate(16);
    report(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaDeviceReset_v3020, "cudaDeviceReset", NULL, 0);
    OK(cudaMemset, 3020, kept, 0, 16);
    OK(cudaMemset, 3020, lost, 0, 16);
}
