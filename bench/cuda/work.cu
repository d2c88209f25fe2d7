// The CUDA C++ contender. Each `c_` function does its work n times, as its namesake in
// src/work.rs does.

#include <stdio.h>
#include <stdlib.h>

const unsigned int ELEMENTS = 16 * 1024 * 1024;
const unsigned int CHUNKS = 16;

// What every contender works on. The graph has `nodes` launches of `add` in a row.
struct State {
    cudaStream_t streams[3];
    cudaEvent_t pending;
    int *counter;
    int *host;
    int *device;
    int nodes;
    cudaGraphExec_t exec;
    cudaGraphNode_t first;
};

// In kernels.cu.
extern "C" __global__ void add(int *data, int value);

#define EXPECT(call, status)                                                                       \
    if ((call) != (status)) fprintf(stderr, "%s failed\n", #call), exit(1)
#define CHECK(call) EXPECT(call, cudaSuccess)

void c_get_device(State *, int n) {
    int device;
    for (int i = 0; i < n; i++) CHECK(cudaGetDevice(&device));
}

void c_poll(State *state, int n) {
    for (int i = 0; i < n; i++) EXPECT(cudaEventQuery(state->pending), cudaErrorNotReady);
}

static void launch(int *data, unsigned blocks, unsigned threads, int value, cudaStream_t stream) {
    void *args[] = {&data, &value};
    CHECK(cudaLaunchKernel((const void *)add, blocks, threads, args, 0, stream));
}

void c_launch(State *state, int n) {
    for (int i = 0; i < n; i++) launch(state->counter, 1, 1, i, state->streams[0]);
}

void c_launch_chevrons(State *state, int n) {
    for (int i = 0; i < n; i++) add<<<1, 1, 0, state->streams[0]>>>(state->counter, i);
    CHECK(cudaGetLastError());
}

static cudaGraph_t capture(State *state, int value) {
    cudaGraph_t graph;
    CHECK(cudaStreamBeginCapture(state->streams[0], cudaStreamCaptureModeGlobal));
    for (int node = 0; node < state->nodes; node++)
        launch(state->counter, 1, 1, node == 0 ? value : 1, state->streams[0]);
    CHECK(cudaStreamEndCapture(state->streams[0], &graph));
    return graph;
}

static void run(State *state, cudaGraphExec_t exec) {
    CHECK(cudaGraphLaunch(exec, state->streams[0]));
    CHECK(cudaStreamSynchronize(state->streams[0]));
}

void c_recapture(State *state, int n) {
    for (int i = 0; i < n; i++) {
        cudaGraph_t graph = capture(state, i);
        cudaGraphExec_t exec;
        CHECK(cudaGraphInstantiate(&exec, graph, 0));
        run(state, exec);
        CHECK(cudaGraphExecDestroy(exec));
        CHECK(cudaGraphDestroy(graph));
    }
}

void c_exec_update(State *state, int n) {
    for (int i = 0; i < n; i++) {
        cudaGraph_t graph = capture(state, i);
        cudaGraphExecUpdateResultInfo info;
        CHECK(cudaGraphExecUpdate(state->exec, graph, &info));
        run(state, state->exec);
        CHECK(cudaGraphDestroy(graph));
    }
}

void c_set_params(State *state, int n) {
    for (int i = 0; i < n; i++) {
        void *args[] = {&state->counter, &i};
        cudaKernelNodeParams params = {(void *)add, 1, 1, 0, args, NULL};
        CHECK(cudaGraphExecKernelNodeSetParams(state->exec, state->first, &params));
        run(state, state->exec);
    }
}

static void pipeline(State *state, int n, unsigned chunks) {
    unsigned elements = ELEMENTS / chunks;
    size_t bytes = elements * sizeof(int);
    for (int i = 0; i < n; i++) {
        for (unsigned chunk = 0; chunk < chunks; chunk++) {
            int *host = state->host + chunk * elements, *device = state->device + chunk * elements;
            cudaStream_t stream = state->streams[chunk % 3];
            CHECK(cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, stream));
            launch(device, elements / 512, 512, 26, stream);
            CHECK(cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, stream));
        }
        CHECK(cudaDeviceSynchronize());
    }
}

void c_round_trip(State *state, int n) { pipeline(state, n, 1); }
void c_chunked(State *state, int n) { pipeline(state, n, CHUNKS); }

// Copies both ways at once, with no kernel. The buffers are twice ELEMENTS long, and the second
// halves serve the way back.
void c_two_way_copy(State *state, int n) {
    size_t bytes = ELEMENTS * sizeof(int);
    for (int i = 0; i < n; i++) {
        CHECK(cudaMemcpyAsync(state->device, state->host, bytes, cudaMemcpyHostToDevice, state->streams[0]));
        CHECK(cudaMemcpyAsync(state->host + ELEMENTS, state->device + ELEMENTS, bytes, cudaMemcpyDeviceToHost, state->streams[1]));
        CHECK(cudaDeviceSynchronize());
    }
}
