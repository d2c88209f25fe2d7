"""CUDA files with the shapes of real ones, for `edit_cost.py`."""

from dataclasses import dataclass, field
from string import Template

# `edit_cost.py` edits a kernel by putting another number here.
MARK = "/* edited */ 0"


@dataclass
class Shape:
    """The files of one program. Each `kN.cu` has a kernel with `MARK`, and a function `hostN`."""

    name: str
    files: dict[str, str]
    flags: list[str] = field(default_factory=list)
    # More calls of `Build`'s methods, as Rust.
    calls: str = ""
    # The toolkit's libraries that it links.
    libraries: list[str] = field(default_factory=list)
    # The functions that it only declares, in each language.
    rust: str = ""
    cpp: str = ""

    @property
    def sources(self) -> list[str]:
        return [name for name in self.files if name.endswith(".cu")]


def repeat(text: str, count: int) -> str:
    """`text` for each number, which `${n}` stands for."""
    return "".join(Template(text).substitute(n=n) for n in range(count))


HEADER = """#define TILE${n} 16
struct Params${n} { float factor; int n; };
__global__ void scale${n}(float *x, Params${n} p);
int host${n}(int x);
"""

SOURCE = f"""#include "k${{n}}.h"
int host${{n}}(int x) {{ return x; }}
__global__ void scale${{n}}(float *x, Params${{n}} p) {{ x[threadIdx.x] *= p.factor + {MARK}; }}
"""

FILL = """template <class T> __global__ void fill${n}(T *x) { *x = 1; }
void use${n}(int *x) { fill${n}<<<1, 1>>>(x); }
"""


def small_files(name: str, count: int, more: str = "") -> Shape:
    files: dict[str, str] = {}
    for n in range(count):
        files[f"k{n}.h"] = Template(HEADER).substitute(n=n)
        files[f"k{n}.cu"] = Template(SOURCE + more).substitute(n=n)
    return Shape(name, files)


def one_file(name: str, more: str) -> Shape:
    shape = small_files(name, 1)
    shape.files["k0.cu"] += more
    return shape


# Twenty declarations, mixed as in a C library's header.
API = """
/// The most rows that a table of this kind can have.
#define TABLE${n}_ROWS (64 + ${n})
#define TABLE${n}_BYTES (TABLE${n}_ROWS * sizeof(float))
enum table${n}_order { TABLE${n}_BY_ROW, TABLE${n}_BY_COLUMN, TABLE${n}_TILED, TABLE${n}_SPARSE };
struct table${n} {
    enum table${n}_order order;
    int64_t extent[4]; // In elements.
    void *data;
};
typedef struct table${n} *table${n}_t;
extern "C" {
/// Makes a table, which the context owns.
table${n}_t table${n}_new(struct context *context, enum table${n}_order order, const int64_t *extent);
void table${n}_free(struct context *context, table${n}_t table);
size_t table${n}_bytes(const struct table${n} *table);
table${n}_t table${n}_add(struct context *context, table${n}_t a, table${n}_t b);
table${n}_t table${n}_scale(struct context *context, table${n}_t a, float factor, bool in_place);
int table${n}_print(FILE *file, const struct table${n} *table, const char *title);
void table${n}_fill(table${n}_t table, double value);
}
"""

LIBRARY = """
#include <cstdint>
#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

struct Pool { virtual ~Pool() = default; virtual void *take(size_t bytes) = 0; };
struct context { std::string name; std::vector<cudaEvent_t> events; std::unique_ptr<Pool> pool; cudaStream_t stream; };
struct Block { __half2 scales; uint8_t values[16]; };
"""

HELPER = """static inline int64_t padded${n}(int64_t count) { return (count + ${n}) / (${n} + 1) * (${n} + 1); }
"""

NORM = """
template <class T, int Threads> __global__ void norm(const T *x, T *y, int columns) {
    float sum = 0;
    for (int i = threadIdx.x; i < columns; i += Threads) sum += float(x[i]) * float(x[i]);
    for (int lane = 16; lane > 0; lane /= 2) sum += __shfl_xor_sync(~0u, sum, lane);
    for (int i = threadIdx.x; i < columns; i += Threads) y[i] = float(x[i]) * rsqrtf(sum / columns);
}
template <class T> void launch_norm(context &c, void *x, int columns) {
    if (columns < 1024) norm<T, 32><<<1, 32, 0, c.stream>>>((T *)x, (T *)x, columns);
    else norm<T, 1024><<<1, 1024, 0, c.stream>>>((T *)x, (T *)x, columns);
}
void norm_all(context &c, void *x, int columns) {
    launch_norm<float>(c, x, columns);
    launch_norm<__half>(c, x, columns);
    launch_norm<__nv_bfloat16>(c, x, columns);
}
"""


def large_header(declarations: int) -> Shape:
    """A few kernel templates after the header of a whole library."""
    shape = one_file(f"header{declarations}", '#include "library.h"\n' + NORM)
    groups = declarations // 20
    shape.files["library.h"] = LIBRARY + repeat(API, groups) + repeat(HELPER, groups // 2)
    return shape


THRUST = """#include <thrust/device_ptr.h>
#include <thrust/reduce.h>
float sum(float *x, int n) { thrust::device_ptr<float> p(x); return thrust::reduce(p, p + n); }
"""

SERIES = """
template <class T> struct Span { T *data; int count; };
template <class T, int Terms> __global__ void series(PARAMETER x) {
    T v = DATA[threadIdx.x];
#pragma unroll
    for (int i = 0; i < 6; i++) v = pow(v, DATA[i + Terms]) + sin(v) * erf(v);
    DATA[threadIdx.x] = v;
}
void run_all(Span<float> f, Span<double> d) {
"""


def instances(name: str, parameter: str, member: str) -> Shape:
    """100 instances, whose code takes most of nvcc's time. `member` turns a `Span` into `parameter`."""
    template = SERIES.replace("PARAMETER", parameter).replace("DATA", "x" if member else "x.data")
    launch = "    series<TYPE, ${n}><<<1, 32>>>(SPAN);\n"
    both = [launch.replace("TYPE", ty).replace("SPAN", ty[0] + member) for ty in ["float", "double"]]
    return one_file(name, template + repeat("".join(both), 50) + "}\n")


GEMM = """#include <cublasLt.h>
#include <cublas_v2.h>
void square(cublasHandle_t handle, const float *a, float *c, int n) {
    const float one = 1, zero = 0;
    cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a, n, a, n, &zero, c, n);
}
void describe(cublasLtMatmulDesc_t *operation) { cublasLtMatmulDescCreate(operation, CUBLAS_COMPUTE_32F, CUDA_R_32F); }
"""


def with_libraries() -> Shape:
    shape = one_file("library", GEMM)
    shape.libraries = ["cublas", "cublasLt"]
    shape.calls = "".join(f'.library("{name}")' for name in shape.libraries)
    return shape


GRID = """#include <algorithm>
#include <map>
#include <string>
#include <vector>
template <class T> __global__ void clear(T *x) { x[threadIdx.x] = 0; }
template <class T> class Grid {
    std::vector<T> cells;
    std::map<std::string, T> marks;
    T *device = nullptr;

public:
    Grid(int count) : cells(count) { cudaMalloc(&device, count * sizeof(T)); }
    ~Grid() { cudaFree(device); }
    void reset() { clear<<<1, cells.size()>>>(device); }
    void sort() { std::sort(cells.begin(), cells.end()); }
    void mark(const std::string &name, int at) { marks[name] = cells.at(at); }
    std::vector<T> copy() const { return cells; }
    T &operator[](int at) { return cells[at]; }
};
template <class T> T exercise(int count) {
    Grid<T> grid(count);
    grid.reset();
    grid.sort();
    grid.mark("first", 0);
    return grid[0] + grid.copy()[1];
}
"""


def with_methods() -> Shape:
    """Four instances of a class template, which the C++ uses too."""
    types = ["float", "double", "int", "long"]
    uses = " + ".join(f"exercise<{ty}>(8)" for ty in types)
    shape = one_file("methods", f"{GRID}double exercise_all() {{ return {uses}; }}\n")
    shape.calls = "".join(f'.methods("Grid<{ty}>")' for ty in types)
    return shape


def with_ports(count: int) -> Shape:
    """The file calls functions that Rust defines. For nvcc, another file does."""
    caller = "float step${n}(Params0 p, float x);\nfloat twice${n}(Params0 p) { return step${n}(p, step${n}(p, 1)); }\n"
    shape = one_file("ported", repeat(caller, count))
    shape.calls = repeat('.ported("step${n}")', count)
    shape.rust = repeat("fn step${n}(p: Params0, x: f32) -> f32 { x * p.factor }\n", count)
    shape.cpp = "struct Params0 { float factor; int n; };\n"
    shape.cpp += repeat("float step${n}(Params0 p, float x) { return x * p.factor; }\n", count)
    return shape


SHAPES: list[Shape] = [
    small_files("small", 8),
    small_files("templates", 8, FILL),
    large_header(2000),
    one_file("thrust", THRUST),
    instances("instances", "T *", ".data"),
    instances("spans", "Span<T>", ""),
    with_libraries(),
    with_methods(),
    with_ports(20),
]

# In each pair, the second is ten times the first.
GROWING: list[Shape] = [
    large_header(2000),
    large_header(20000),
    small_files("files4", 4),
    small_files("files40", 40),
]
