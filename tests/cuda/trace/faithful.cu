// In each scenario, the variant differs only where that has no effect. Those named `…_then_wrong`
// go on to make a real mistake.

#include <type_traits>

#include "scenario.h"

struct View {
    float *values;
    int count;
};

struct Item {
    char flag;
    float weight;
    const char *label;
};

__global__ void increment(View view) {
    if (threadIdx.x < view.count) view.values[threadIdx.x] += 1;
}
__global__ void tagged(float *out, std::true_type) { out[threadIdx.x] = 1; }
__global__ void weigh(float *out, const Item *items) { out[threadIdx.x] = items[threadIdx.x].weight; }
__global__ void count(int *values) { values[threadIdx.x] += 1; }
__global__ void between(unsigned long long start, float *end) { end[-1] = end - (float *)start; }
__global__ void nothing() {}
__global__ void sum(float *total) { atomicAdd(total, 1 / (1.f + blockIdx.x * blockDim.x + threadIdx.x)); }

// Stands for memory that was never set.
static void scribble(void *memory, size_t size) { memset(memory, other ? 0xa5 : 0, size); }

static void launch_views(int wrong_round) {
    float *values = on_device();
    for (int round = 0; round < 5; round++) {
        View view;
        scribble(&view, sizeof view);
        view.values = values;
        view.count = other && round == wrong_round ? N - 1 : N;
        void *arguments[] = {&view};
        OK(cudaLaunchKernel((void *)increment, 1, N, arguments, 0, 0));
    }
    fetch(values);
}

static void padding() { launch_views(-1); }

static void padding_then_wrong() { launch_views(3); }

static void empty_tag() {
    float *out = on_device();
    char tag;
    scribble(&tag, 1);
    void *arguments[] = {&out, &tag};
    OK(cudaLaunchKernel((void *)tagged, 1, N, arguments, 0, 0));
    fetch(out);
}

static void uploaded_structs() {
    static Item items[N];
    scribble(items, sizeof items);
    for (int i = 0; i < N; i++) items[i].flag = 1, items[i].weight = i, items[i].label = "item";
    float *out = on_device(), *uploaded = on_device(sizeof items);
    OK(cudaMemcpy(uploaded, items, sizeof items, cudaMemcpyHostToDevice));
    weigh<<<1, N>>>(out, (Item *)uploaded);
    fetch(out);
}

// Read as one word, two of these ints are an address in the large allocation.
static void ints_like_pointers() {
    static int values[65536];
    for (int i = 0; i < 65536; i++) values[i] = i;
    void *large;
    OK(cudaMalloc(&large, size_t(8) << 30));
    int *uploaded = (int *)on_device(sizeof values);
    OK(cudaMemcpy(uploaded, values, sizeof values, cudaMemcpyHostToDevice));
    count<<<1, N>>>(uploaded);
    fetch(uploaded, sizeof values);
}

static void spellings() {
    float *first = on_device(), *second = on_device(), *managed;
    between<<<1, 1>>>((unsigned long long)first, first + N);
    between<<<1, 1>>>((unsigned long long)second, second + N);
    void *unused[1];
    OK(cudaLaunchKernel((void *)nothing, 1, 1, other ? NULL : unused, 0, 0));
    OK(cudaMallocManaged(&managed, BYTES));
    cudaMemLocation host = {cudaMemLocationTypeHost, other ? 7 : 0};
#if CUDART_VERSION >= 13000
    OK(cudaMemPrefetchAsync(managed, BYTES, host, 0, 0));
#else
    OK(cudaMemPrefetchAsync_v2(managed, BYTES, host, 0, 0));
#endif
    fetch(first);
}

static void atomics() {
    float *totals = on_device();
    for (int i = 0; i < 16; i++) sum<<<64, N>>>(totals + i);
    fetch(totals);
}

static void atomics_then_wrong() {
    atomics();
    count<<<1, other ? N - 1 : N>>>((int *)on_device());
}

int main(int argc, char **argv) {
    return run(argc, argv, {
        SCENARIO(padding), SCENARIO(padding_then_wrong), SCENARIO(empty_tag), SCENARIO(uploaded_structs),
        SCENARIO(ints_like_pointers), SCENARIO(spellings), SCENARIO(atomics), SCENARIO(atomics_then_wrong),
    });
}
