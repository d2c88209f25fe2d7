// The pointers are to one int each, and untyped so that probes need no casts.

__constant__ int table[4] = {1, 2, 3, 4};
__device__ int global = 7;

extern "C" {
__global__ void nothing(void) {}
__global__ void store(void *to, int value) { *(int *)to = value; }
__global__ void add(void *to, int value) { atomicAdd((int *)to, value); }
__global__ void copy(void *to, const void *from) { *(int *)to = *(const int *)from; }
__global__ void trap(void) { __trap(); }
// Accepts blocks of up to 128 threads.
__global__ void __launch_bounds__(128) bounded(void) {}
__global__ void table_to_global(void) { global = table[0]; }
}

__global__ void mangled(char first, double second) {}

static __device__ unsigned long long nanoseconds() {
    unsigned long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

// Sets the first of two ints, and runs until the second is set, or for ten seconds.
extern "C" __global__ void spin(void *flags) {
    volatile int *flag = (int *)flags;
    flag[0] = 1;
    __threadfence_system();
    for (unsigned long long start = nanoseconds(); !flag[1] && nanoseconds() - start < 10000000000ull;) {}
}

// Needs more than 64 registers: volatile accesses keep their order, so all the values are in
// registers at once.
extern "C" __global__ void hungry(void *hundred_ints) {
    volatile int *memory = (int *)hundred_ints;
    int values[100];
#pragma unroll
    for (int i = 0; i < 100; i++) values[i] = memory[i];
#pragma unroll
    for (int i = 0; i < 100; i++) memory[i] = values[99 - i];
}

// Reads the first row of a texture of floats.
extern "C" __global__ void sample(void *to, cudaTextureObject_t texture, float x) {
    *(int *)to = tex2D<float>(texture, x, 0.5f);
}

extern "C" __global__ void paint(cudaSurfaceObject_t surface, int x, int value) {
    surf2Dwrite(value, surface, x, 0);
}
