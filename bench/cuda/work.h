#pragma once

#include <cuda_runtime.h>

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

extern "C" {
__global__ void add(int *data, int value);

// Each does its work n times, as its namesake in src/work.rs does.
void c_get_device(State *state, int n);
void c_poll(State *state, int n);
void c_launch(State *state, int n);
void c_launch_chevrons(State *state, int n);
void c_recapture(State *state, int n);
void c_exec_update(State *state, int n);
void c_set_params(State *state, int n);
void c_round_trip(State *state, int n);
void c_chunked(State *state, int n);
// Copies both ways at once, with no kernel.
void c_two_way_copy(State *state, int n);
}
