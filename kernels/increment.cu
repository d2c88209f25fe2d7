// Adds inc_value to one element per thread. The grid must not be larger than the array.
extern "C" __global__ void increment_kernel(int *g_data, int inc_value) {
    g_data[blockDim.x * blockIdx.x + threadIdx.x] += inc_value;
}
