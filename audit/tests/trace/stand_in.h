#pragma once

#include <cupti.h>

#define CAPTURING ((CUstream)0xca9)

struct Kernel {
    const char *name;
    size_t sizes[8];
};

extern CUpti_CallbackFunc subscriber;

// What the next call does between its entry and its exit.
extern _Thread_local struct Inside {
    struct Kernel *launched;
    void **arguments;
    const char *variable;
    const char *reason;
} inside;

// The context that calls are made in.
extern CUcontext context;

// Tells the tracer of one call, as the runtime or the driver does.
void report(int domain, int id, const char *name, void *parameters, int status);

#define CALL(status, name, version, ...)                                                           \
    report(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_##name##_v##version, #name,       \
           &(name##_v##version##_params){__VA_ARGS__}, status)
#define OK(...) CALL(cudaSuccess, __VA_ARGS__)
#define DRIVER(name, ...)                                                                          \
    report(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_##name, #name,                      \
           &(name##_params){__VA_ARGS__}, 0)

// An address that differs from run to run, and leads nowhere.
void *fresh(void);
// The same, as the result of cudaMalloc.
void *allocate(size_t size);
void move_data(int is_wrong);
void use_types(int is_wrong);
void move_large_data(int is_wrong);
void upload_unset_data(int is_wrong, int is_on_stack);
void move_elusive_data(void);
void cross_unknown_call(void);
void reset_one_device(void);
void cublasSscal_v2(void *x, float alpha);
