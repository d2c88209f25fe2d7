// In each scenario, the variant makes a mistake that changes the result.

#include <cuda.h>

#include "scenario.h"

__constant__ float gain, bias;
__managed__ float samples[N];

__global__ void twice(float *out, const float *in) { out[threadIdx.x] = 2 * in[threadIdx.x]; }
__global__ void affine(float *out) { out[threadIdx.x] = gain * threadIdx.x + bias; }
__global__ void of_samples(float *out) { out[threadIdx.x] = samples[threadIdx.x]; }
__global__ void subtract(float *out, float *const *table) { out[threadIdx.x] = table[0][threadIdx.x] - table[1][threadIdx.x]; }
extern "C" __global__ void set(float *out, float value) { out[threadIdx.x] = value; }

static void constants() {
    float *out = on_device(), two = 2, three = 3;
    OK(cudaMemcpyToSymbol(other ? bias : gain, &two, sizeof two));
    OK(cudaMemcpyToSymbol(other ? gain : bias, &three, sizeof three));
    affine<<<1, N>>>(out);
    fetch(out);
}

static void through(float *in) {
    float *out = on_device();
    twice<<<1, N>>>(out, fill(in, other));
    fetch(out);
}

static float *managed_memory() {
    float *memory;
    OK(cudaMallocManaged(&memory, BYTES));
    return fill(memory, false);
}

static void managed() { through(managed_memory()); }

static void mapped() { through(pinned()); }

static void registered() {
    static float in[N];
    OK(cudaHostRegister(in, BYTES, 0));
    through(in);
}

static void host_pool() {
    cudaMemPoolProps properties = {cudaMemAllocationTypePinned};
    properties.location.type = cudaMemLocationTypeHostNuma;
    cudaMemAccessDesc access = {{cudaMemLocationTypeDevice, 0}, cudaMemAccessFlagsProtReadWrite};
    cudaMemPool_t pool;
    float *in;
    OK(cudaMemPoolCreate(&pool, &properties));
    OK(cudaMemPoolSetAccess(pool, &access, 1));
    OK(cudaMallocFromPoolAsync(&in, BYTES, pool, 0));
    OK(cudaStreamSynchronize(0));
    through(in);
}

static void managed_variable() {
    float *out = on_device(), zero = 0;
    OK(cudaMemcpyToSymbol(samples, &zero, sizeof zero));
    OK(cudaDeviceSynchronize());
    fill(samples, other);
    of_samples<<<1, N>>>(out);
    fetch(out);
}

static void managed_second_round() {
    float *values = managed_memory();
    for (int round = 0; round < 2; round++) {
        twice<<<1, N>>>(values, values);
        OK(cudaDeviceSynchronize());
        values[10] += round == 0 && other;
    }
}

// The kernel's name gives `value` no type, so only the result can show that it matters.
static void managed_result() {
    float *out = managed_memory();
    twice<<<1, N>>>(out, out);
    set<<<1, 16>>>(out, other ? 2 : 1);
    OK(cudaDeviceSynchronize());
}

static void with_table(float *first, float *second) {
    float *table[] = {first, second}, *out = on_device(), **uploaded = (float **)on_device();
    OK(cudaMemcpy(uploaded, table, sizeof table, cudaMemcpyHostToDevice));
    subtract<<<1, N>>>(out, uploaded);
    fetch(out);
}

static void table() {
    float *a = on_device(), *b = on_device();
    set<<<1, N>>>(a, 1);
    other ? with_table(b, a) : with_table(a, b);
}

static void managed_through_table() {
    float *zeros = on_device();
    with_table(fill(managed_memory(), other), zeros);
}

// Runs the graph twice. The host fills `in` only after the graph is built, and errs the second time.
static void launch_twice(cudaGraphExec_t exec, float *in) {
    for (int round = 0; round < 2; round++) {
        fill(in, other && round == 1);
        OK(cudaGraphLaunch(exec, 0));
        OK(cudaStreamSynchronize(0));
    }
}

static cudaGraph_t capture(float *in) {
    float *x = on_device(), *out = pinned();
    cudaStream_t stream = new_stream();
    cudaGraph_t graph;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cudaMemcpyAsync(x, in, BYTES, cudaMemcpyDefault, stream));
    twice<<<1, N, 0, stream>>>(x, x);
    OK(cudaMemcpyAsync(out, x, BYTES, cudaMemcpyDeviceToHost, stream));
    OK(cudaStreamEndCapture(stream, &graph));
    return graph;
}

static cudaGraphExec_t instantiate(cudaGraph_t graph) {
    cudaGraphExec_t exec;
    OK(cudaGraphInstantiate(&exec, graph, 0));
    return exec;
}

static void captured_copy() {
    float *in = pinned();
    launch_twice(instantiate(capture(in)), in);
}

static void child_graph() {
    float *in = pinned();
    cudaGraph_t parent;
    cudaGraphNode_t node;
    OK(cudaGraphCreate(&parent, 0));
    OK(cudaGraphAddChildGraphNode(&node, parent, NULL, 0, capture(in)));
    launch_twice(instantiate(parent), in);
}

static void updated_graph() {
    float *in = pinned();
    cudaGraphExecUpdateResultInfo info;
    cudaGraphExec_t exec = instantiate(capture(pinned()));
    OK(cudaGraphExecUpdate(exec, capture(in), &info));
    launch_twice(exec, in);
}

static void copy_node(bool is_changed_later) {
    static float in[N], unused[N];
    float *x = on_device();
    cudaGraph_t graph;
    cudaGraphNode_t node;
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphAddMemcpyNode1D(&node, graph, NULL, 0, x, is_changed_later ? unused : in, BYTES, cudaMemcpyHostToDevice));
    cudaGraphExec_t exec = instantiate(graph);
    if (is_changed_later) OK(cudaGraphExecMemcpyNodeSetParams1D(exec, node, x, in, BYTES, cudaMemcpyHostToDevice));
    launch_twice(exec, in);
    twice<<<1, N>>>(x, x);
    fetch(x);
}

static void added_copy() { copy_node(false); }

static void changed_copy() { copy_node(true); }

static void pipeline() {
    float *host = pinned(4 * BYTES), *device = on_device(4 * BYTES);
    for (int chunk = 0; chunk < 4; chunk++) fill(host + chunk * N, other && chunk == 2);
    for (int at = 0; at < 4 * N; at += N) {
        cudaStream_t stream = new_stream();
        OK(cudaMemcpyAsync(device + at, host + at, BYTES, cudaMemcpyHostToDevice, stream));
        twice<<<1, N, 0, stream>>>(device + at, device + at);
        OK(cudaMemcpyAsync(host + at, device + at, BYTES, cudaMemcpyDeviceToHost, stream));
    }
    OK(cudaDeviceSynchronize());
}

static void filled_by_host_function() {
    float *in = pinned(), *x = on_device();
    OK(cudaLaunchHostFunc(0, [](void *in) { fill((float *)in, other); }, in));
    OK(cudaMemcpyAsync(x, in, BYTES, cudaMemcpyHostToDevice, 0));
    twice<<<1, N>>>(x, x);
    fetch(x);
}

static void rows() {
    float in[2 * N], *x = on_device();
    fill(in, other, 2 * N);
    OK(cudaMemcpy2D(x, 64, in, 128, 64, 16, cudaMemcpyHostToDevice));
    twice<<<1, N>>>(x, x);
    fetch(x);
}

static void array() {
    float in[N], *x = on_device();
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMemcpy3DParms up = {}, down = {};
    up.extent = down.extent = make_cudaExtent(16, 4, 4);
    up.kind = down.kind = cudaMemcpyDefault;
    OK(cudaMalloc3DArray(&up.dstArray, &format, up.extent));
    up.srcPtr = make_cudaPitchedPtr(fill(in, other), 64, 16, 4);
    OK(cudaMemcpy3D(&up));
    down.srcArray = up.dstArray;
    down.dstPtr = make_cudaPitchedPtr(x, 64, 16, 4);
    OK(cudaMemcpy3D(&down));
    twice<<<1, N>>>(x, x);
    fetch(x);
}

static void batch() {
    float *x = on_device(2 * BYTES);
    void *to[] = {x, x + N}, *from[] = {fill(pinned(), false), fill(pinned(), other)};
    size_t sizes[] = {BYTES, BYTES}, first = 0;
    cudaMemcpyAttributes attributes = {cudaMemcpySrcAccessOrderStream};
#if CUDART_VERSION >= 13000
    OK(cudaMemcpyBatchAsync(to, from, sizes, 2, &attributes, &first, 1, new_stream()));
#else
    size_t failed;
    OK(cudaMemcpyBatchAsync(to, from, sizes, 2, &attributes, &first, 1, &failed, new_stream()));
#endif
    twice<<<1, 2 * N>>>(x, x);
    fetch(x, 2 * BYTES);
}

#define DRIVER(name) ((decltype(&name))driver_function(#name))

static void *driver_function(const char *name) {
    void *function;
    OK(cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault));
    return function;
}

static void driver_api() {
    cudaFunction_t kernel;
    struct { CUdeviceptr out; float value; } arguments = {0, other ? 2.f : 1.f};
    size_t size = sizeof(CUdeviceptr) + sizeof(float);
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &arguments, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
    OK(cudaGetFuncBySymbol(&kernel, (void *)set));
    OK(DRIVER(cuMemAlloc)(&arguments.out, BYTES));
    OK(DRIVER(cuLaunchKernel)(kernel, 1, 1, 1, N, 1, 1, 0, 0, NULL, extra));
    OK(DRIVER(cuMemcpyDtoHAsync)(pinned(), arguments.out, BYTES, 0));
    OK(DRIVER(cuCtxSynchronize)());
}

// The rest have no variant. They show what the tracer does to a program.

static void memory_for_gpu_only() {
    const size_t size = 2 << 20;
    float *x = on_device();
    CUmemAllocationProp properties = {CU_MEM_ALLOCATION_TYPE_PINNED};
    properties.location.type = CU_MEM_LOCATION_TYPE_HOST_NUMA;
    CUmemAccessDesc access = {{CU_MEM_LOCATION_TYPE_DEVICE, 0}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle memory;
    CUdeviceptr address;
    OK(DRIVER(cuMemCreate)(&memory, size, &properties, 0));
    OK(DRIVER(cuMemAddressReserve)(&address, size, 0, 0, 0));
    OK(DRIVER(cuMemMap)(address, size, 0, memory, 0));
    OK(DRIVER(cuMemSetAccess)(address, size, &access, 1));
    OK(cudaMemcpy((void *)address, x, BYTES, cudaMemcpyDefault));
}

static void too_much_shared_memory() {
    float *x = on_device();
    twice<<<1, N>>>(x, x);
    twice<<<1, N, 50000>>>(x, x);
    cudaGetLastError();
#if CUDART_VERSION >= 12090
    char log[4096];
    size_t size = sizeof log;
    OK(cudaLogsDumpToMemory(NULL, log, &size, 0));
    printf("%.*s", (int)size, log);
#endif
}

int main(int argc, char **argv) {
    return run(argc, argv, {
        SCENARIO(constants), SCENARIO(managed), SCENARIO(mapped), SCENARIO(registered), SCENARIO(host_pool),
        SCENARIO(managed_variable), SCENARIO(managed_second_round), SCENARIO(managed_result), SCENARIO(table),
        SCENARIO(managed_through_table), SCENARIO(captured_copy), SCENARIO(child_graph), SCENARIO(updated_graph),
        SCENARIO(added_copy), SCENARIO(changed_copy), SCENARIO(pipeline), SCENARIO(filled_by_host_function),
        SCENARIO(rows), SCENARIO(array), SCENARIO(batch), SCENARIO(driver_api), SCENARIO(memory_for_gpu_only),
        SCENARIO(too_much_shared_memory),
    });
}
