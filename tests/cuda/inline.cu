// Calls the toolkit's own inline functions, for the Rust ones to be compared with.

#pragma nv_diag_suppress 1215, 1444
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#include <string.h>

#define MAKE(T, ...)                                                                               \
    if (!strcmp(type, #T)) {                                                                       \
        auto value = make_##T(__VA_ARGS__);                                                        \
        return memcpy(out, &value, sizeof value);                                                  \
    }
#define VECTORS(T) MAKE(T##1, 1) MAKE(T##2, 1, 2) MAKE(T##3, 1, 2, 3) MAKE(T##4, 1, 2, 3, 4)
#define ALIGNED(T) MAKE(T##4_16a, 1, 2, 3, 4) MAKE(T##4_32a, 1, 2, 3, 4)

extern "C" bool real_make(const char *type, void *out) {
    VECTORS(char) VECTORS(uchar) VECTORS(short) VECTORS(ushort) VECTORS(int) VECTORS(uint)
    VECTORS(long) VECTORS(ulong) VECTORS(longlong) VECTORS(ulonglong) VECTORS(float) VECTORS(double)
#if CUDART_VERSION >= 13000
    ALIGNED(long) ALIGNED(ulong) ALIGNED(longlong) ALIGNED(ulonglong) ALIGNED(double)
#endif
    MAKE(cudaPos, 1, 2, 3) MAKE(cudaExtent, 1, 2, 3) MAKE(cudaPitchedPtr, (void *)1, 2, 3, 4)
    return false;
}

#define CHANNEL(name, call)                                                                        \
    if (!strcmp(type, name)) return *out = call(), true;
#define TEXEL(T) CHANNEL(#T, cudaCreateChannelDesc<T>)
#define TEXELS(rust, scalar, T)                                                                    \
    CHANNEL(rust, cudaCreateChannelDesc<scalar>) TEXEL(T##1) TEXEL(T##2) TEXEL(T##4)
#define NAMED(suffix) CHANNEL("cudaCreateChannelDesc" #suffix, cudaCreateChannelDesc##suffix)

extern "C" bool real_channel(const char *type, cudaChannelFormatDesc *out) {
    TEXELS("i8", signed char, char) TEXELS("u8", unsigned char, uchar)
    TEXELS("i16", short, short) TEXELS("u16", unsigned short, ushort)
    TEXELS("i32", int, int) TEXELS("u32", unsigned, uint) TEXELS("f32", float, float)
    NAMED(Half) NAMED(Half1) NAMED(Half2) NAMED(Half4) NAMED(NV12)
    return false;
}

struct PerThread {
    size_t bytes;
    __host__ __device__ size_t operator()(int threads) const { return bytes * threads; }
};

extern "C" cudaError_t real_occupancy(int form, int *grid, int *block, const void *func,
                                      size_t bytes, int limit, unsigned flags) {
    switch (form) {
    case 0: return cudaOccupancyMaxPotentialBlockSize(grid, block, func, bytes, limit);
    case 1: return cudaOccupancyMaxPotentialBlockSizeWithFlags(grid, block, func, bytes, limit, flags);
    case 2: return cudaOccupancyMaxPotentialBlockSizeVariableSMem(grid, block, func, PerThread{bytes}, limit);
    default: return cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(grid, block, func, PerThread{bytes}, limit, flags);
    }
}
