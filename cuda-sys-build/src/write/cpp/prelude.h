/* cuda-sys-build includes this before each file. It is C89 or C++11, for nvcc, g++ and libclang
   alike. Its names are reserved ones, which no macro of the user's can replace. It includes no
   header, so that the user's file can still say what the system's headers declare. */
#pragma once
#ifdef __GNUC__
#pragma GCC system_header
#endif

/* The user's file may define __CUDA_ARCH__ for the host too. */
#ifndef __CUDA_ARCH__
#define CUDA_SYS_ON_HOST_
#endif

#define CUDA_SYS_QUOTE_(...) #__VA_ARGS__
#define CUDA_SYS_TEXT_(...) CUDA_SYS_QUOTE_(__VA_ARGS__)

#if defined(__cplusplus) && __cplusplus < 201103L && !defined(_MSC_VER)
#error "cuda-sys-build needs C++11 or later, so give this file -std=c++11"
#elif defined(__cplusplus)
#ifdef __cpp_aligned_new
namespace std { enum class align_val_t : decltype(sizeof 0); }
#endif

namespace cuda_sys {

typedef decltype(sizeof 0) _Size;

// Lets a type's spelling be put together from its parts, left to right.
template <class _CsT> using _Id = _CsT;

template <class _CsA, class _CsB> struct _Same { static const bool _Value = false; };
template <class _CsA> struct _Same<_CsA, _CsA> { static const bool _Value = true; };

// T without its pointers, references, extents and qualifiers: the way to name an unnamed type.
template <class _CsT> struct _Strip { typedef _CsT _Type; };
template <class _CsT> struct _Strip<_CsT *> : _Strip<_CsT> {};
template <class _CsT> struct _Strip<_CsT &> : _Strip<_CsT> {};
template <class _CsT> struct _Strip<const _CsT> : _Strip<_CsT> {};
template <class _CsT> struct _Strip<volatile _CsT> : _Strip<_CsT> {};
template <class _CsT> struct _Strip<const volatile _CsT> : _Strip<_CsT> {};
template <class _CsT, _Size _CsN> struct _Strip<_CsT[_CsN]> : _Strip<_CsT> {};
template <class _CsT, _Size _CsN> struct _Strip<const _CsT[_CsN]> : _Strip<_CsT> {};
template <class _CsT, _Size _CsN> struct _Strip<volatile _CsT[_CsN]> : _Strip<_CsT> {};
template <class _CsT> struct _Strip<_CsT[]> : _Strip<_CsT> {};
template <class _CsT> using _Leaf = typename _Strip<_CsT>::_Type;

// Access is not checked in the arguments of an explicit instantiation.
template <int _CsLine, bool _CsHolds> struct _Confirm { static_assert(_CsHolds, "cuda-sys-build"); };

// Halves the range, since a constant expression may only recurse so deep.
constexpr bool _Equal(const char *__a, const char *__b, _Size __from, _Size __to) {
    return __to - __from <= 1 ? __a[__from] == __b[__from]
                          : _Equal(__a, __b, __from, (__from + __to) / 2) && _Equal(__a, __b, (__from + __to) / 2, __to);
}

// A copy of a value that points into itself still points into the original.
template <class _CsT> constexpr _CsT _Copy(const _CsT &__value) { return __value; }

template <class _CsT> _CsT _Some();
template <class _CsT> void *_Address(_CsT &__variable) { return (void *)&(const volatile char &)__variable; }

// A pointer to a method of this function type.
template <class _CsClass, class _CsFunction> using _Member = _CsFunction _CsClass::*;

// A class's own `new` and `delete` are used, unless it forbids them, as a scope guard may. Before
// C++17, that cannot be asked of a class that cannot be moved.
template <class _CsT, class = decltype(_CsT::operator new(0))> char _DeclaresNew(long);
template <class _CsT> void *_New(long) { return _CsT::operator new(sizeof(_CsT)); }
#ifdef __cpp_aligned_new
// `new` first tries the form with an alignment, if the class needs more than the usual one.
template <class _CsT, class = char[alignof(_CsT) > __STDCPP_DEFAULT_NEW_ALIGNMENT__ ? 1 : -1], class = decltype(_CsT::operator new(0, std::align_val_t()))>
char _DeclaresNew(int);
template <class _CsT, class = char[alignof(_CsT) > __STDCPP_DEFAULT_NEW_ALIGNMENT__ ? 1 : -1], class = decltype(_CsT::operator new(0, std::align_val_t()))>
void *_New(int) { return _CsT::operator new(sizeof(_CsT), std::align_val_t(alignof(_CsT))); }
#endif
template <class _CsT, class = decltype(new _CsT(_Some<_CsT>()))> char _AllowsNew(int);
template <class _CsT, class = decltype(_CsT(_Some<_CsT>()))> char _CanBeAsked(int);
template <class _CsT> int _DeclaresNew(...);
template <class _CsT> int _AllowsNew(long);
template <class _CsT> int _CanBeAsked(long);
template <class _CsT, bool = sizeof(_DeclaresNew<_CsT>(0)) == 1 && (sizeof(_AllowsNew<_CsT>(0)) == 1 || sizeof(_CanBeAsked<_CsT>(0)) != 1)>
struct _OwnNew { static const bool _Exists = true; static void *_Allocate() { return _New<_CsT>(0); } };
template <class _CsT> struct _OwnNew<_CsT, false> { static const bool _Exists = false; static void *_Allocate() { return 0; } };
template <class _CsT> auto _Delete(_CsT *__object, int) -> decltype(delete __object) { delete __object; }
template <class _CsT> void _Delete(_CsT *__object, long) { ::delete __object; }

// A vector's `assign` needs elements that can be assigned, which one with a const field cannot.
template <class _CsV, class _CsT> auto _Assign(_CsV &__all, const _CsT *__from, _Size __count, int) -> decltype(void(__all[0] = *__from)) {
    __all.assign(__from, __from + __count);
}
template <class _CsV, class _CsT> void _Assign(_CsV &__all, const _CsT *__from, _Size __count, long) {
    __all.clear();
    __all.reserve(__count);
    for (_Size __at = 0; __at < __count; __at++) __all.push_back(__from[__at]);
}

// The result of a ported function: room for Rust to write it to, or the object that Rust has made.
template <class _CsT> union _Room { _CsT _Value; _Room() {} ~_Room() {} };
template <class _CsT> struct _Owner { _CsT *_Object; ~_Owner() { ::cuda_sys::_Delete(_Object, 0); } };

// Where an object is to be constructed.
struct _At { void *_Address; };

} // namespace cuda_sys

inline void *operator new(::cuda_sys::_Size, ::cuda_sys::_At __at) noexcept { return __at._Address; }
#define CUDA_SYS_NEW_(...) ::new (::cuda_sys::_At{__VA_ARGS__})

#ifdef __cpp_aligned_new
#define CUDA_SYS_CAN_NEW_(...) static_assert(true, "")
#else
#define CUDA_SYS_CAN_NEW_(...) static_assert(alignof(__VA_ARGS__) <= 16, "new aligns it only from C++17")
#endif

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
// Rust cannot catch a C++ exception, and would abort without its message.
extern "C" [[noreturn]] void cuda_sys_escaped(const char *__function);
#define CUDA_SYS_CALL_(function, ...) try { __VA_ARGS__; } catch (...) { ::cuda_sys_escaped(function); }
#else
#define CUDA_SYS_CALL_(function, ...) __VA_ARGS__;
#endif

// A variable with a function's address. If Rust never calls the function, the linker must be able to
// drop the variable. AddressSanitizer would keep it, unless its section is named like this.
#ifdef __GNUC__
#define CUDA_SYS_SECTION_(name) __attribute__((__section__(".data." #name)))
#else
#define CUDA_SYS_SECTION_(name)
#endif
#define CUDA_SYS_ADDRESS_(name, ...) extern "C" { CUDA_SYS_SECTION_(name) void *name = (void *)__VA_ARGS__; }

#ifdef __CUDACC__
#define CUDA_SYS_DEVICE_ static __device__
#else
#define CUDA_SYS_DEVICE_ static
#endif
#ifdef _MSC_VER
#define CUDA_SYS_OFFSET_(field, ...) ((::cuda_sys::_Size) & (((__VA_ARGS__ *)0)->field))
#else
#define CUDA_SYS_OFFSET_(field, ...) __builtin_offsetof(__VA_ARGS__, field)
#endif
#endif
