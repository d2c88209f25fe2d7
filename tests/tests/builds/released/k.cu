int ns::f(int) { return 1; }
int ns::f(float) { return 2; }
int call(Callback callback, const Base &base, Base copy, const float values[2], Handle *, half *) {
    return callback(base) + copy.x + values[1];
}
int count(int n, ...) { return n; }
extern "C" __global__ void plain(Floats, size_t, cudaStream_t, float4) {}

__device__ int table[2];
CUDA_SYS_VARIABLE(table, table)
template <class T> static __global__ void fill(T *, size_t, Pair<T>) {}
CUDA_SYS_KERNEL(fill_f32, fill<float>)
