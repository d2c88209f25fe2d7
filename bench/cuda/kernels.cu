extern "C" __global__ void add(int *data, int value) {
    data[blockIdx.x * blockDim.x + threadIdx.x] += value;
}
