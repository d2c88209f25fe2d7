const unsigned int N = 1024;

// c = a + scale * b, over N elements.
extern "C" __global__ void addKernel(const int *a, const int *b, int *c, int scale) {
    const unsigned int i = blockDim.x * blockIdx.x + threadIdx.x;
    if (i >= N) return;
    c[i] = a[i] + scale * b[i];
}
