// cuda-sys-build includes this before each file. It is C++11, for nvcc, g++ and libclang alike.
// Its parameters have reserved names, which no `-D` of the user's can replace.
#pragma once
#ifdef __GNUC__
#pragma GCC system_header
#endif

#include <exception>
#include <new>
#include <stddef.h>
#include <stdio.h>

namespace cuda_sys {

// Lets a type's spelling be put together from its parts, left to right.
template <class _CsT> using id = _CsT;

template <class _CsA, class _CsB> struct same { static const bool value = false; };
template <class _CsA> struct same<_CsA, _CsA> { static const bool value = true; };

// T without its pointers, references, extents and qualifiers: the way to name an unnamed type.
template <class _CsT> struct strip { typedef _CsT type; };
template <class _CsT> struct strip<_CsT *> : strip<_CsT> {};
template <class _CsT> struct strip<_CsT &> : strip<_CsT> {};
template <class _CsT> struct strip<const _CsT> : strip<_CsT> {};
template <class _CsT> struct strip<volatile _CsT> : strip<_CsT> {};
template <class _CsT> struct strip<const volatile _CsT> : strip<_CsT> {};
template <class _CsT, size_t _CsN> struct strip<_CsT[_CsN]> : strip<_CsT> {};
template <class _CsT, size_t _CsN> struct strip<const _CsT[_CsN]> : strip<_CsT> {};
template <class _CsT, size_t _CsN> struct strip<volatile _CsT[_CsN]> : strip<_CsT> {};
template <class _CsT> struct strip<_CsT[]> : strip<_CsT> {};
template <class _CsT> using leaf = typename strip<_CsT>::type;

// Access is not checked in the arguments of an explicit instantiation.
template <int _CsLine, bool _CsHolds> struct confirm { static_assert(_CsHolds, "cuda-sys-build"); };

// Halves the range, since a constant expression may only recurse so deep.
constexpr bool equal(const char *__a, const char *__b, size_t __from, size_t __to) {
    return __to - __from <= 1 ? __a[__from] == __b[__from]
                          : equal(__a, __b, __from, (__from + __to) / 2) && equal(__a, __b, (__from + __to) / 2, __to);
}

template <class _CsT> _CsT *pointer(_CsT *);
template <class _CsT> void *address(_CsT &__variable) { return (void *)&(const volatile char &)__variable; }

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
// Rust cannot catch a C++ exception, and would abort without its message.
[[noreturn]] inline void escaped(const char *__function) {
    fprintf(stderr, "a C++ exception left `%s`, which Rust called\n", __function);
    try {
        throw;
    } catch (const std::exception &__error) {
        fprintf(stderr, "%s\n", __error.what());
    } catch (const char *__text) {
        fprintf(stderr, "%s\n", __text);
    } catch (...) {
    }
    fflush(NULL);
    try {
        throw;
    } catch (...) {
        std::terminate();
    }
}
#define CUDA_SYS_CALL_(function, ...) try { __VA_ARGS__; } catch (...) { ::cuda_sys::escaped(function); }
#else
#define CUDA_SYS_CALL_(function, ...) __VA_ARGS__;
#endif

} // namespace cuda_sys

#ifdef _MSC_VER
#define CUDA_SYS_OFFSET_(field, ...) ((size_t) & (((__VA_ARGS__ *)0)->field))
#else
#define CUDA_SYS_OFFSET_(field, ...) __builtin_offsetof(__VA_ARGS__, field)
#endif
#define CUDA_SYS_QUOTE_(...) #__VA_ARGS__
#define CUDA_SYS_TEXT_(...) CUDA_SYS_QUOTE_(__VA_ARGS__)

// Makes any kernel, such as a template instance or a static one, the Rust static `name`.
#define CUDA_SYS_KERNEL(name, ...)                                                                 \
    typedef decltype(::cuda_sys::pointer(__VA_ARGS__)) cuda_sys_kernel_##name;                     \
    extern "C" {                                                                                   \
    cuda_sys_kernel_##name cuda_sys_address_##name = __VA_ARGS__;                                  \
    }

// Makes a variable's address the Rust function `name()`. It cannot be a constant: taking a
// __managed__ variable's address starts CUDA, which would then happen before main.
#define CUDA_SYS_VARIABLE(name, ...)                                                               \
    typedef decltype(&(__VA_ARGS__)) cuda_sys_variable_##name;                                     \
    extern "C" void *cuda_sys_address_##name() { return ::cuda_sys::address(__VA_ARGS__); }
