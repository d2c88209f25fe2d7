// Linked with `ld --wrap`: logs each runtime call to stderr, then makes it.
//
//   TRACE_FAIL=n:status   the nth logged call is not made, and returns status (which may be 0)
//   TRACE_DRIVER=version  what cudaDriverGetVersion reports
//
// A launch is logged the same however it is spelled, and a run of polls is logged once. Handles
// and allocations are logged by their order of creation, which is the same in every run.

#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <type_traits>

extern "C" {
void increment_kernel(int *, int);
cudaError_t cudaProfilerStart(void);
cudaError_t cudaProfilerStop(void);
}

namespace {

const void *created[64];
int created_count, calls;
const char *previous = "";

void print(dim3 size) { fprintf(stderr, " %ux%ux%u", size.x, size.y, size.z); }

template <class T> void print(T value) {
    if constexpr (std::is_pointer_v<T>) {
        int index = created_count;
        while (index > 0 && created[index - 1] != value) index--;
        if (index > 0) fprintf(stderr, " #%d", index);
        else fputs(value ? " host" : " null", stderr);
    } else {
        fprintf(stderr, " %lld", (long long)value);
    }
}

struct Launch {
    const void *func;
    dim3 grid, block;
    void **params;
    size_t shared;
};

void print(Launch launch) {
    bool is_increment = launch.func == (const void *)increment_kernel;
    int pointers = is_increment ? 1 : 3;
    fputs(is_increment ? " increment_kernel" : " addKernel", stderr);
    print(launch.grid);
    print(launch.block);
    print(launch.shared);
    for (int i = 0; i < pointers; i++) print(*(void **)launch.params[i]);
    print(*(int *)launch.params[pointers]);
}

void print(const cudaKernelNodeParams *node) {
    print(Launch{node->func, node->gridDim, node->blockDim, node->kernelParams, node->sharedMemBytes});
}

template <class T> void remember(T) {}
template <class T> void remember(T **out) {
    if (out && *out && created_count < 64) created[created_count++] = *out;
}

template <class Call, class... Args> cudaError_t traced(const char *name, Call call, Args... args) {
    if (!strcmp(name, "cudaEventQuery") && !strcmp(previous, name)) return call();
    previous = name;
    fprintf(stderr, "trace: %s", name);
    (print(args), ...);
    fputc('\n', stderr);

    int nth, planted;
    const char *fail = getenv("TRACE_FAIL");
    calls++;
    if (fail && sscanf(fail, "%d:%d", &nth, &planted) == 2 && nth == calls) return (cudaError_t)planted;
    cudaError_t status = call();
    if (status == cudaSuccess) (remember(args), ...);
    return status;
}

const void *looked_up;

} // namespace

// Two levels, so that a name that the header renames is expanded for the symbol but not the log.
#define WRAP_(symbol, parameters, body)                                                            \
    extern "C" cudaError_t __real_##symbol parameters;                                             \
    extern "C" cudaError_t __wrap_##symbol parameters {                                            \
        auto real = __real_##symbol;                                                               \
        body;                                                                                      \
    }
#define TRACE(name, parameters, ...)                                                               \
    WRAP_(name, parameters, return traced(#name, [&] { return real(__VA_ARGS__); }, ##__VA_ARGS__))

TRACE(cudaGetDeviceCount, (int *a), a)
TRACE(cudaDeviceGetAttribute, (int *a, cudaDeviceAttr b, int c), a, b, c)
TRACE(cudaSetDevice, (int a), a)
TRACE(cudaGetDeviceProperties, (cudaDeviceProp *a, int b), a, b)
TRACE(cudaDeviceSynchronize, ())
TRACE(cudaProfilerStart, ())
TRACE(cudaProfilerStop, ())
TRACE(cudaMalloc, (void **a, size_t b), a, b)
TRACE(cudaMallocHost, (void **a, size_t b), a, b)
TRACE(cudaFree, (void *a), a)
TRACE(cudaFreeHost, (void *a), a)
TRACE(cudaMemset, (void *a, int b, size_t c), a, b, c)
TRACE(cudaMemcpy, (void *a, const void *b, size_t c, cudaMemcpyKind d), a, b, c, d)
TRACE(cudaMemcpyAsync, (void *a, const void *b, size_t c, cudaMemcpyKind d, cudaStream_t e), a, b, c, d, e)
TRACE(cudaEventCreate, (cudaEvent_t *a), a)
TRACE(cudaEventRecord, (cudaEvent_t a, cudaStream_t b), a, b)
TRACE(cudaEventQuery, (cudaEvent_t a), a)
TRACE(cudaEventElapsedTime, (float *a, cudaEvent_t b, cudaEvent_t c), a, b, c)
TRACE(cudaEventDestroy, (cudaEvent_t a), a)
TRACE(cudaStreamCreate, (cudaStream_t *a), a)
TRACE(cudaStreamSynchronize, (cudaStream_t a), a)
TRACE(cudaStreamDestroy, (cudaStream_t a), a)
TRACE(cudaStreamBeginCapture, (cudaStream_t a, cudaStreamCaptureMode b), a, b)
TRACE(cudaStreamEndCapture, (cudaStream_t a, cudaGraph_t *b), a, b)
TRACE(cudaGraphInstantiate, (cudaGraphExec_t *a, cudaGraph_t b, unsigned long long c), a, b, c)
TRACE(cudaGraphLaunch, (cudaGraphExec_t a, cudaStream_t b), a, b)
TRACE(cudaGraphGetNodes, (cudaGraph_t a, cudaGraphNode_t *b, size_t *c), a, b, c)
TRACE(cudaGraphNodeGetType, (cudaGraphNode_t a, cudaGraphNodeType *b), a, b)
TRACE(cudaGraphExecKernelNodeSetParams, (cudaGraphExec_t a, cudaGraphNode_t b, const cudaKernelNodeParams *c), a, b, c)
TRACE(cudaGraphExecDestroy, (cudaGraphExec_t a), a)
TRACE(cudaGraphDestroy, (cudaGraph_t a), a)

#define TRACE_LAUNCH(symbol, Kernel, func)                                                         \
    WRAP_(symbol, (Kernel kernel, dim3 grid, dim3 block, void **params, size_t shared, cudaStream_t stream), \
          return traced("cudaLaunchKernel", [&] { return real(kernel, grid, block, params, shared, stream); }, \
                        (Launch{func, grid, block, params, shared}), stream))

// From CUDA 13, <<<>>> looks up a handle for the address once, and launches that.
TRACE_LAUNCH(cudaLaunchKernel, const void *, kernel)
TRACE_LAUNCH(__cudaLaunchKernel, cudaKernel_t, looked_up)
WRAP_(__cudaGetKernel, (cudaKernel_t *handle, const void *func), looked_up = func; return real(handle, func))

WRAP_(cudaDriverGetVersion, (int *version),
      const char *fake = getenv("TRACE_DRIVER");
      if (!fake) return real(version);
      *version = atoi(fake);
      return cudaSuccess)
