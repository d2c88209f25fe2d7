// Makes NVIDIA's conversions of the 16-bit types callable, so that ours can be compared with them.

#include <cuda_bf16.h>
#include <cuda_fp16.h>

// `c__half2float` calls `__half2float`. Rust would not get a function of the toolkit's own.
#define ONE(name, A) decltype(name(A())) c##name(A a) { return name(a); }
#define TWO(name, A) decltype(name(A(), A())) c##name(A a, A b) { return name(a, b); }
#define ROUNDED(name, A) ONE(name##_rn, A) ONE(name##_rz, A) ONE(name##_rd, A) ONE(name##_ru, A)
#define NEAREST(name, A) ONE(name##_rn, A)

typedef long long ll;
typedef unsigned long long ull;

#define CONVERSIONS(h, One, Two, FROM_INTEGER)                                                     \
    ONE(__double2##h, double) ONE(__float2##h, float) ROUNDED(__float2##h, float)                  \
    FROM_INTEGER(__short2##h, short) FROM_INTEGER(__ushort2##h, ushort)                            \
    FROM_INTEGER(__int2##h, int) FROM_INTEGER(__uint2##h, uint)                                    \
    FROM_INTEGER(__ll2##h, ll) FROM_INTEGER(__ull2##h, ull)                                        \
    ONE(__##h##2float, One) ONE(__##h##22float2, Two)                                              \
    ONE(__##h##2char_rz, One) ONE(__##h##2uchar_rz, One)                                           \
    ONE(__##h##2short_rz, One) ONE(__##h##2ushort_rz, One)                                         \
    ONE(__##h##2int_rz, One) ONE(__##h##2uint_rz, One)                                             \
    ONE(__##h##2ll_rz, One) ONE(__##h##2ull_rz, One)                                               \
    ONE(__float2##h##2_rn, float) TWO(__floats2##h##2_rn, float) ONE(__float22##h##2_rn, float2)   \
    TWO(make_##h##2, One) TWO(__halves2##h##2, One) ONE(__##h##2##h##2, One)                       \
    ONE(__low2##h, Two) ONE(__low2##h##2, Two) TWO(__lows2##h##2, Two)                             \
    ONE(__high2##h, Two) ONE(__high2##h##2, Two) TWO(__highs2##h##2, Two)                          \
    ONE(__low2float, Two) ONE(__high2float, Two) ONE(__lowhigh2highlow, Two)                       \
    ONE(__##h##_as_short, One) ONE(__##h##_as_ushort, One)                                         \
    ONE(__short_as_##h, short) ONE(__ushort_as_##h, ushort)

CONVERSIONS(half, __half, __half2, ROUNDED)
CONVERSIONS(bfloat16, __nv_bfloat16, __nv_bfloat162, NEAREST)

struct Narrowed {
    __half to_half;
    __nv_bfloat16 to_bfloat16;
};

__global__ void narrow(const float *values, Narrowed *out, unsigned count) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) out[i] = {__float2half(values[i]), __float2bfloat16(values[i])};
}
