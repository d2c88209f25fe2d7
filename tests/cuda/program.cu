// Given to `source` as it is. Some of its names are also those of tests/library.

#include <thrust/device_ptr.h>
#include <thrust/reduce.h>
#include <vector>

enum class Sign { Plus, Minus };

struct Options {
    int steps = 10;
    unsigned fast : 1;
    int shift : 5;
};

template <class T, int N> struct Vec { T v[N]; };

__constant__ int offset;
__device__ int total;
__managed__ int seen = 5;

extern "C" __global__ void scale(int *x) { *x *= 2; }

static __global__ void configure(double *out, Options options, Vec<float, 4> vec) {
    *out = options.steps + options.fast + options.shift + vec.v[3];
}

namespace {
__global__ void count() { total = ++seen + offset; }
} // namespace

template <class T, int Factor> __global__ void times(double *out, T value) { *out = value * Factor; }
template <Sign S> __global__ void sign(double *out) { *out = S == Sign::Plus ? 1 : -1; }

inline double sum(double *values, size_t n) {
    return thrust::reduce(thrust::device_pointer_cast(values), thrust::device_pointer_cast(values + n));
}

// Owns device memory, as a program's own classes often do.
class Buffer {
  public:
    explicit Buffer(const std::vector<double> &values) : size(values.size()) {
        cudaMalloc(&data, size * sizeof *data);
        cudaMemcpy(data, values.data(), size * sizeof *data, cudaMemcpyHostToDevice);
    }
    Buffer(const Buffer &) = delete;
    ~Buffer() { cudaFree(data); }
    double total() const { return sum(data, size); }
    double *data;
    size_t size;
};

template <class T> void set_first(Buffer &buffer, T value) { times<T, 2><<<1, 1>>>(buffer.data, value); }

// Rust defines this.
Vec<float, 4> prepare(Buffer &buffer, Options options);

double prepared_total(Buffer &buffer) {
    float extra = prepare(buffer, Options()).v[3];
    return buffer.total() + extra;
}

int main(int argc, char **) {
    double *out, result = 0;
    cudaMalloc(&out, sizeof result);
    sign<Sign::Minus><<<1, 1>>>(out);
    times<float, 2><<<1, 1>>>(out, argc);
    cudaMemcpy(&result, out, sizeof result, cudaMemcpyDeviceToHost);
    cudaFree(out);
    if (result != 2) return result;
}
