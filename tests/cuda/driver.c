// A made-up driver, which lacks cuCtxSynchronize. A function succeeds only if its arguments have
// arrived: one has a float, and one has more than there are registers.

int cuInit(unsigned flags) { return 0; }

int cuDeviceGetCount(int *count) {
    *count = 7;
    return 0;
}

int cuTexRefSetMipmapLevelBias(void *texture, float bias) { return bias == 2.5f ? 0 : 1; }

int cuLaunchKernel(void *kernel, unsigned a, unsigned b, unsigned c, unsigned d, unsigned e, unsigned f,
                   unsigned g, void *stream, void **arguments, void **extra) {
    return a == 1 && b == 2 && c == 3 && d == 4 && e == 5 && f == 6 && g == 7 && !extra ? 0 : 1;
}
