// A file's first parse is without the system's headers, and only finds out what to ask in the next.
// These stand in for the types that most often lead to questions. Their names must come out as the
// real ones do, and nothing else about them matters: a wrong guess costs just one more parse.
// CUDA's headers may have declared some of them, and libclang then passes over the stand-in.

namespace std {
template <class T> struct allocator {};
template <class A, class B> struct pair { pair(); A first; B second; };
template <class T, __SIZE_TYPE__ N> struct array { T elements[N]; };
template <class T> struct initializer_list { initializer_list(); const T *first; __SIZE_TYPE__ count; };
template <class T, class = allocator<T>> struct vector { ~vector(); };
template <class T, class = allocator<T>> struct set { ~set(); };
template <class K, class V, class = allocator<pair<const K, V>>> struct map { ~map(); };
template <class K, class V, class = allocator<pair<const K, V>>> struct unordered_map { ~unordered_map(); };
template <class T> struct basic_string { ~basic_string(); };
template <class T> struct unique_ptr { ~unique_ptr(); };
template <class T> struct shared_ptr { ~shared_ptr(); };
typedef basic_string<char> string;
} // namespace std

struct __half { __half(); short bits; };
struct __half2 { __half2(); int bits; };
struct __nv_bfloat16 { __nv_bfloat16(); short bits; };
struct __nv_bfloat162 { __nv_bfloat162(); int bits; };
typedef __half half;
typedef __half2 half2;
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

typedef __INT8_TYPE__ int8_t;
typedef __INT16_TYPE__ int16_t;
typedef __INT32_TYPE__ int32_t;
typedef __INT64_TYPE__ int64_t;
typedef __UINT8_TYPE__ uint8_t;
typedef __UINT16_TYPE__ uint16_t;
typedef __UINT32_TYPE__ uint32_t;
typedef __UINT64_TYPE__ uint64_t;
