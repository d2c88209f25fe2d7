// Linked with `ld --wrap`: makes one of a sample's runtime calls fail.
//
//   FAIL_CALL=n:status    the nth call is not made, and returns status (which may be 0)
//   FAIL_DRIVER=version   what cudaDriverGetVersion reports
//
// Each call's name goes to stderr, so that a test can count them. A run of polls counts once.

#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool fails(const char *name, int *status) {
    static const char *previous = "";
    static int calls;
    if (!strcmp(name, "cudaEventQuery") && !strcmp(previous, name)) return false;
    previous = name;
    fprintf(stderr, "call: %s\n", name);
    calls++;
    int nth;
    const char *plan = getenv("FAIL_CALL");
    return plan && sscanf(plan, "%d:%d", &nth, status) == 2 && nth == calls;
}

// Two levels, so that a name that the header renames is expanded for the symbol but not the log.
#define WRAP(symbol, parameters, body)                                                             \
    extern "C" cudaError_t __real_##symbol parameters;                                             \
    extern "C" cudaError_t __wrap_##symbol parameters {                                            \
        auto real = __real_##symbol;                                                               \
        body;                                                                                      \
    }
#define FAILABLE(name, parameters, ...)                                                            \
    WRAP(name, parameters, int status; return fails(#name, &status) ? (cudaError_t)status : real(__VA_ARGS__))

FAILABLE(cudaGetDeviceCount, (int *a), a)
FAILABLE(cudaDeviceGetAttribute, (int *a, cudaDeviceAttr b, int c), a, b, c)
FAILABLE(cudaSetDevice, (int a), a)
FAILABLE(cudaGetDeviceProperties, (cudaDeviceProp *a, int b), a, b)
FAILABLE(cudaDeviceSynchronize, ())
FAILABLE(cudaFuncGetAttributes, (cudaFuncAttributes *a, const void *b), a, b)
FAILABLE(cudaProfilerStart, ())
FAILABLE(cudaProfilerStop, ())
FAILABLE(cudaMalloc, (void **a, size_t b), a, b)
FAILABLE(cudaMallocHost, (void **a, size_t b), a, b)
FAILABLE(cudaFree, (void *a), a)
FAILABLE(cudaFreeHost, (void *a), a)
FAILABLE(cudaMemset, (void *a, int b, size_t c), a, b, c)
FAILABLE(cudaMemcpy, (void *a, const void *b, size_t c, cudaMemcpyKind d), a, b, c, d)
FAILABLE(cudaMemcpyAsync, (void *a, const void *b, size_t c, cudaMemcpyKind d, cudaStream_t e), a, b, c, d, e)
FAILABLE(cudaEventCreate, (cudaEvent_t *a), a)
FAILABLE(cudaEventRecord, (cudaEvent_t a, cudaStream_t b), a, b)
FAILABLE(cudaEventQuery, (cudaEvent_t a), a)
FAILABLE(cudaEventElapsedTime, (float *a, cudaEvent_t b, cudaEvent_t c), a, b, c)
FAILABLE(cudaEventDestroy, (cudaEvent_t a), a)
FAILABLE(cudaStreamCreate, (cudaStream_t *a), a)
FAILABLE(cudaStreamSynchronize, (cudaStream_t a), a)
FAILABLE(cudaStreamDestroy, (cudaStream_t a), a)
FAILABLE(cudaStreamBeginCapture, (cudaStream_t a, cudaStreamCaptureMode b), a, b)
FAILABLE(cudaStreamEndCapture, (cudaStream_t a, cudaGraph_t *b), a, b)
FAILABLE(cudaGraphInstantiate, (cudaGraphExec_t *a, cudaGraph_t b, unsigned long long c), a, b, c)
FAILABLE(cudaGraphLaunch, (cudaGraphExec_t a, cudaStream_t b), a, b)
FAILABLE(cudaGraphGetNodes, (cudaGraph_t a, cudaGraphNode_t *b, size_t *c), a, b, c)
FAILABLE(cudaGraphNodeGetType, (cudaGraphNode_t a, cudaGraphNodeType *b), a, b)
FAILABLE(cudaGraphExecKernelNodeSetParams, (cudaGraphExec_t a, cudaGraphNode_t b, const cudaKernelNodeParams *c), a, b, c)
FAILABLE(cudaGraphExecDestroy, (cudaGraphExec_t a), a)
FAILABLE(cudaGraphDestroy, (cudaGraph_t a), a)
FAILABLE(cudaLaunchKernel, (const void *a, dim3 b, dim3 c, void **d, size_t e, cudaStream_t f), a, b, c, d, e, f)

WRAP(cudaDriverGetVersion, (int *version),
     const char *fake = getenv("FAIL_DRIVER");
     if (!fake) return real(version);
     *version = atoi(fake);
     return cudaSuccess)
