// Loads the tracer as the driver does, and reports made-up calls as the runtime does.

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stand_in.h"

// By these the tracer knows a runtime's version.
#if MAJOR == 13
const char *mark = "cudaMemGetDefaultMemPool";
#else
const char *mark = "cudaInitDevice";
#endif

#define BAD ((void *)8)

static struct Kernel scale = {"_Z5scalePfifd4Pair", {8, 4, 4, 8, 16}}, plain = {"plain", {8, 4}};

void *fresh(void) {
    static _Atomic size_t count;
    return (void *)((size_t)getpid() << 24 | ++count << 16);
}

void *allocate(size_t size) {
    void *memory = fresh();
    OK(cudaMalloc, 3020, &memory, size);
    return memory;
}

static void calls(void) {
    static int pinned_ints[4] = {1, 2, 3, 4};
    int host[4] = {1, 2, 3, 4}, n = -3;
    char *device = allocate(4096);
    void *pinned = pinned_ints, *table[] = {device + 8};
    cudaStream_t stream = fresh();
    OK(cudaHostAlloc, 3020, &pinned, 16, 0);
    OK(cudaStreamCreate, 3020, &stream);
    OK(cudaMemcpy, 3020, device + 64, host, 16, cudaMemcpyHostToDevice);
    OK(cudaMemcpy, 3020, device, table, 8, cudaMemcpyDefault);
    OK(cudaMemcpy2D, 3020, host, 8, device, 512, 4, 2, cudaMemcpyDeviceToHost);
    OK(cudaMemcpyAsync, 3020, pinned, device, 16, cudaMemcpyDeviceToHost, stream);
    OK(cudaMemcpyAsync, 3020, device, pinned, 16, cudaMemcpyHostToDevice, stream);
    OK(cudaStreamSynchronize, 3020, stream);
    OK(cudaMemcpyAsync, 3020, device, pinned, 16, cudaMemcpyHostToDevice, stream);
    OK(cudaMemcpyAsync, 3020, device, pinned, 16, cudaMemcpyHostToDevice, CAPTURING);

    struct { void *to; long count; } pair = {device + 4, 7};
    void *arguments[] = {&device, &n, &(float){1.5}, &(double){-0.1}, &pair};
    inside.launched = &scale;
    OK(cudaLaunchKernel, 7000, calls, {2, 1, 1}, {32, 1, 1}, arguments, 0, stream);
    cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension, .val.clusterDim = {2, 1, 1}};
    inside.launched = &plain;
    OK(cudaLaunchKernelExC, 11060, &(cudaLaunchConfig_t){{2, 1, 1}, {1, 1, 1}, 0, cudaStreamPerThread, &cluster, 1}, allocate, arguments);

    // A destroyed graph's nodes leave their addresses to the next one's.
    cudaGraphNode_t nodes[] = {fresh(), fresh()};
    for (int round = 0; round < 2; round++) {
        cudaGraph_t graph = fresh();
        OK(cudaStreamEndCapture, 10000, stream, &graph);
        OK(cudaGraphGetNodes, 10000, graph, nodes, &(size_t){2});
        OK(cudaGraphDestroy, 10000, graph);
    }
    OK(cudaThreadExchangeStreamCaptureMode, 10010, &(enum cudaStreamCaptureMode){cudaStreamCaptureModeRelaxed});
    OK(cudaStreamGetId, 12000, stream, &(unsigned long long){13});
    OK(cudaFree, 3020, device);

    inside.reason = "No \"such\" pointer\n";
    CALL(cudaErrorInvalidValue, cudaFree, 3020, device);
    CALL(cudaErrorInvalidValue, cudaMalloc, 3020, BAD, 4);
    CALL(cudaErrorInvalidValue, cudaMemcpy, 3020, device, BAD, 4, cudaMemcpyHostToDevice);
    CALL(cudaErrorInvalidValue, cudaMemcpy3D, 3020, BAD);
    CALL(cudaErrorInvalidValue, cudaGraphAddEmptyNode, 10000, NULL, NULL, BAD, -1);
    CALL(cudaErrorInvalidValue, cudaGraphDebugDotPrint, 11030, NULL, BAD, 0);
    CALL(12345, cudaLaunchKernel, 7000, calls, {1, 1, 1}, {1, 1, 1}, (void *[]){BAD});
    report(CUPTI_CB_DOMAIN_RUNTIME_API, 9999, "cudaFromTheFuture", BAD, 0);
}

static void *work(void *buffer) {
    void *own = allocate(16);
    for (int i = 0; i < 5000; i++) OK(cudaMemcpy, 3020, own, buffer, 16, cudaMemcpyDeviceToDevice);
    return own;
}

// Four workers that differ only in their buffers, and start in an order that `shift` chooses.
static void threads(int shift) {
    pthread_t workers[4];
    void *buffers[4], *own;
    for (int i = 0; i < 4; i++) buffers[i] = allocate(16);
    for (int i = 0; i < 4; i++) pthread_create(&workers[(i + shift) % 4], NULL, work, buffers[(i + shift) % 4]);
    for (int i = 0; i < 4; i++) {
        pthread_join(workers[i], &own);
        OK(cudaFree, 3020, own);
    }
}

static volatile sig_atomic_t signals;
static void count(int signal) { signals++; }

static void count_signals(void) {
    signal(SIGTERM, count);
    puts("ready"), fflush(stdout);
    while (signals == 0) usleep(1000);
    // Each further signal would cut one of these short.
    for (int i = 0; i < 5; i++) usleep(50000);
    printf("%d\n", signals);
}

int main(int argc, char **argv) {
    ((int (*)(void))dlsym(dlopen(getenv("CUDA_INJECTION64_PATH"), RTLD_NOW), "InitializeInjection"))();
    if (!subscriber) return 0;
    OK(cudaSetDevice, 3020, 0);
    if (!strcmp(argv[1], "calls")) calls();
    if (!strcmp(argv[1], "data")) move_data(getenv("WRONG") != NULL);
    if (!strcmp(argv[1], "typed")) use_types(getenv("WRONG") != NULL);
    if (!strcmp(argv[1], "large")) move_large_data(getenv("WRONG") != NULL);
    if (!strcmp(argv[1], "unset")) upload_unset_data(getenv("WRONG") != NULL, !strcmp(argv[2], "stack"));
    if (!strcmp(argv[1], "elusive")) move_elusive_data();
    if (!strcmp(argv[1], "unknown")) cross_unknown_call();
    if (!strcmp(argv[1], "reset")) reset_one_device();
    if (!strcmp(argv[1], "fatal")) subscriber(NULL, CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR, &(CUpti_StateData){0});
    if (!strcmp(argv[1], "count")) count_signals();
    if (!strcmp(argv[1], "echo")) for (int c; (c = getchar()) != EOF && putchar(c) != '\n';) {}
    if (!strcmp(argv[1], "sleep")) puts("ready"), fflush(stdout), sleep(60);
    if (!strcmp(argv[1], "threads")) threads(atoi(argv[2]));
    if (!strcmp(argv[1], "signal")) raise(atoi(argv[2]));
    if (!strcmp(argv[1], "fork")) {
        if (fork() == 0) {
            OK(cudaSetDevice, 3020, 666);
            execl(argv[0], argv[0], "nothing", NULL);
        }
        wait(NULL);
        OK(cudaSetDevice, 3020, 1);
    }
    return 0;
}
