// In each scenario, a result becomes valid without a synchronisation, and is then used and cleared.

#include <atomic>

#include "scenario.h"

// It takes a few milliseconds, so that a read before the wait finds the old numbers.
__global__ void twice(float *x) {
    for (long long start = clock64(); clock64() - start < 5000000;) {}
    x[threadIdx.x] *= 2;
}

static float *managed() {
    float *memory;
    OK(cudaMallocManaged(&memory, BYTES));
    return memory;
}

// Uploads numbers of which the variant has one wrong.
static float *uploaded() {
    float *x = on_device(), values[N];
    OK(cudaMemcpy(x, fill(values, other), BYTES, cudaMemcpyHostToDevice));
    return x;
}

static void queue_result(float *to, float *x, cudaStream_t stream = 0) {
    twice<<<1, N, 0, stream>>>(x);
    OK(cudaMemcpyAsync(to, x, BYTES, cudaMemcpyDefault, stream));
}

static void use(float *result) {
    if (result[1] < 2) exit(5);
    memset(result, 0, BYTES);
}

// Runs `wait` behind a copy to pinned memory. The variant differs in one input and one result.
template <class Wait> static void after_copy(Wait wait) {
    float *result = pinned();
    queue_result(result, uploaded());
    wait();
    use(result);
    OK(cudaDeviceSynchronize());
}

// The same behind a kernel that works on managed memory.
template <class Wait> static void after_kernel(Wait wait) {
    float *result = fill(managed(), other);
    twice<<<1, N>>>(result);
    wait();
    use(result);
    OK(cudaDeviceSynchronize());
}

static void free_after_copy() { after_copy([x = on_device()] { OK(cudaFree(x)); }); }
static void free_after_kernel() { after_kernel([x = on_device()] { OK(cudaFree(x)); }); }
static void free_host_after_copy() { after_copy([x = pinned()] { OK(cudaFreeHost(x)); }); }
static void free_host_after_kernel() { after_kernel([x = pinned()] { OK(cudaFreeHost(x)); }); }
static void fill_pinned() { after_copy([x = pinned()] { OK(cudaMemset(x, 0, BYTES)); }); }
static void fill_managed() { after_copy([x = managed()] { OK(cudaMemset(x, 0, BYTES)); }); }

static void unregister() {
    void *x = aligned_alloc(4096, 4096);
    OK(cudaHostRegister(x, 4096, 0));
    after_copy([x] { OK(cudaHostUnregister(x)); });
}

static void between_host_buffers() {
    float *to = pinned(), *from = pinned();
    after_copy([=] { OK(cudaMemcpyAsync(to, from, BYTES, cudaMemcpyDefault, 0)); });
}

static void copy_into_managed() {
    float *result = managed(), *x = uploaded();
    twice<<<1, N>>>(x);
    OK(cudaMemcpy(result, x, BYTES, cudaMemcpyDefault));
    use(result);
    OK(cudaDeviceSynchronize());
}

// Neither of these waits, so the result is not to be read before the synchronisation.
static void free_without_wait() {
    void *pooled;
    OK(cudaMallocAsync(&pooled, BYTES, 0));
    after_copy([pooled] { OK(cudaFree(NULL) || cudaFree(pooled) || cudaDeviceSynchronize()); });
}

static void wait_for_graphs_event(bool is_last) {
    float *result = pinned(), *x = uploaded();
    cudaStream_t stream = new_stream();
    cudaEvent_t event;
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    OK(cudaEventCreate(&event));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    queue_result(result, x, stream);
    OK(cudaEventRecordWithFlags(event, stream, cudaEventRecordExternal));
    if (!is_last) twice<<<1, N, 0, stream>>>(x);
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiate(&exec, graph, 0));
    OK(cudaGraphLaunch(exec, stream));
    OK(cudaEventSynchronize(event));
    use(result);
    OK(cudaDeviceSynchronize());
}

static void graphs_last_event() { wait_for_graphs_event(true); }
static void graphs_inner_event() { wait_for_graphs_event(false); }

// Runs a graph that waits for the result of another stream, and then does what `enqueue` queues.
template <class Enqueue> static void behind_event(float *result, Enqueue enqueue) {
    cudaStream_t first = new_stream(), second = new_stream();
    cudaEvent_t event;
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    OK(cudaEventCreate(&event));
    OK(cudaStreamBeginCapture(second, cudaStreamCaptureModeGlobal));
    OK(cudaStreamWaitEvent(second, event, cudaEventWaitExternal));
    enqueue(second);
    OK(cudaStreamEndCapture(second, &graph));
    OK(cudaGraphInstantiate(&exec, graph, 0));
    queue_result(result, uploaded(), first);
    OK(cudaEventRecord(event, first));
    OK(cudaGraphLaunch(exec, second));
    OK(cudaStreamSynchronize(second));
}

static void graph_waits_for_event() {
    float *result = pinned(), *x = on_device();
    behind_event(result, [x](cudaStream_t stream) { twice<<<1, N, 0, stream>>>(x); });
    use(result);
    OK(cudaDeviceSynchronize());
}

static void host_node_clears() {
    float *result = pinned();
    behind_event(result, [result](cudaStream_t stream) {
        OK(cudaLaunchHostFunc(stream, [](void *result) { use((float *)result); }, result));
    });
}

static void await_host_function() {
    static std::atomic<bool> is_done;
    OK(cudaLaunchHostFunc(0, [](void *) { is_done = true; }, NULL));
    while (!is_done) {}
}

static void signal_after_copy() { after_copy(await_host_function); }
static void signal_after_kernel() { after_kernel(await_host_function); }

// All of the rounds are queued before the first has run.
static void host_function_clears() {
    float *result = pinned(), *x = uploaded();
    cudaStream_t stream = new_stream();
    for (int round = 0; round < 3; round++) {
        queue_result(result, x, stream);
        OK(cudaLaunchHostFunc(stream, [](void *result) { use((float *)result); }, result));
    }
    OK(cudaStreamSynchronize(stream));
}

int main(int argc, char **argv) {
    return run(argc, argv, {
        SCENARIO(free_after_copy), SCENARIO(free_after_kernel), SCENARIO(free_host_after_copy),
        SCENARIO(free_host_after_kernel), SCENARIO(fill_pinned), SCENARIO(fill_managed), SCENARIO(unregister),
        SCENARIO(between_host_buffers), SCENARIO(copy_into_managed), SCENARIO(free_without_wait),
        SCENARIO(graphs_last_event), SCENARIO(graphs_inner_event), SCENARIO(signal_after_copy),
        SCENARIO(signal_after_kernel), SCENARIO(host_function_clears), SCENARIO(graph_waits_for_event),
        SCENARIO(host_node_clears),
    });
}
