// cuda-sys-build includes this before every .cu file. `exports.rs` reads what it leaves behind.
#pragma once

template <class Name, class Type> struct cuda_sys_export;

// The compiler spells T out in this string, which is how the build script learns an export's type.
template <class T> const char *cuda_sys_spell() {
#ifdef _MSC_VER
    return __FUNCSIG__;
#else
    return __PRETTY_FUNCTION__;
#endif
}

template <class T> T *cuda_sys_pointer(T *);
template <class T> void *cuda_sys_address(T &variable) { return (void *)&variable; }

#define CUDA_SYS_DESCRIBE_(tag, ...)                                                               \
    struct tag;                                                                                    \
    extern "C" const char *tag##_spelling() {                                                      \
        return cuda_sys_spell<cuda_sys_export<struct tag, decltype(__VA_ARGS__)>>();               \
    }

// Makes any kernel, such as a template instance or a static one, the Rust static `name`.
#define CUDA_SYS_KERNEL(name, ...)                                                                 \
    CUDA_SYS_DESCRIBE_(cuda_sys_kernel_##name, cuda_sys_pointer(__VA_ARGS__))                      \
    extern "C" {                                                                                   \
    decltype(cuda_sys_pointer(__VA_ARGS__)) cuda_sys_address_##name = __VA_ARGS__;                 \
    }

// Makes a variable's address the Rust function `name()`. It cannot be a constant: taking a
// __managed__ variable's address starts CUDA, which would then happen before main.
#define CUDA_SYS_VARIABLE(name, ...)                                                               \
    CUDA_SYS_DESCRIBE_(cuda_sys_variable_##name, &(__VA_ARGS__))                                   \
    extern "C" void *cuda_sys_address_##name() { return cuda_sys_address(__VA_ARGS__); }
