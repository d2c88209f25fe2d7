#pragma once
#include <cuda_fp16.h>
#include <stdint.h>

#define TILE 16
#define BELOW -3
#define LARGE 5000000000
#define RATE 0.5f
#define LETTER 'a'
#define TITLE "hi"
const size_t LENGTH = 3;
const char ARRAY[] = "array";

enum { First = 1 };
enum class Edge : uint8_t { None, type };
typedef enum { Low = 1, High = 2 } Level;

namespace ns {
enum { Inner = 2 };
const int K = 2;
inline int f(char) { return 0; }
int f(int);
int f(float);
} // namespace ns

struct Outer {
    struct In { int a; } in;
    union { int u; float f; };
    struct { int p; } named;
    static const int S = 3;
};
struct Bits { unsigned a : 3; int b : 5; int n; };
struct Base { int x; };
struct Derived : Base { int z; };
class Private { int p; };
template <class T> struct Pair { T a, b; };
typedef Pair<float> Floats;
struct Tail { int n; float data[]; };
struct Handle;

typedef int (*Callback)(Base);
int call(Callback callback, const Base &base, Base copy, const float values[2], Handle *handle, half *h);
int count(int n, ...);
extern "C" __global__ void plain(Floats pair, size_t n, cudaStream_t stream, float4 vector);
