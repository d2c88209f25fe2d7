// Stands in for CUPTI and for the driver's answers to the tracer. It runs nothing.

#include <stdlib.h>

#include "stand_in.h"

CUpti_CallbackFunc subscriber;
CUcontext context;
_Thread_local struct Inside inside;
static void (*logger)(void *, int, const char *, size_t);

void report(int domain, int id, const char *name, void *parameters, int status) {
    CUpti_CallbackData data = {CUPTI_API_ENTER, name, parameters, &status, .context = context};
    struct Inside work = inside;
    inside = (struct Inside){0};
    subscriber(NULL, domain, id, &data);
    if (work.launched) DRIVER(cuLaunchKernel, (CUfunction)work.launched, .kernelParams = work.arguments);
    if (work.variable) DRIVER(cuLibraryGetGlobal, .name = work.variable);
    if (work.reason) logger(NULL, 0, work.reason, strlen(work.reason));
    data.callbackSite = CUPTI_API_EXIT;
    subscriber(NULL, domain, id, &data);
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback, void *data) {
    if (getenv("OTHER_PROFILER")) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    subscriber = callback;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(uint32_t on, CUpti_SubscriberHandle handle, CUpti_CallbackDomain domain) {
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t on, CUpti_SubscriberHandle handle, CUpti_CallbackDomain domain, CUpti_CallbackId id) {
    return CUPTI_SUCCESS;
}

CUresult cuKernelGetName(const char **name, CUkernel kernel) {
    *name = ((struct Kernel *)kernel)->name;
    return CUDA_SUCCESS;
}

CUresult cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t *offset, size_t *size) {
    *size = ((struct Kernel *)kernel)->sizes[index];
    return *size ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

// Whatever the trace has not seen allocated is ordinary memory.
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *which, void **values, CUdeviceptr at) {
    return CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status) {
    *status = stream == CAPTURING;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    *value = attribute == CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS;
    return CUDA_SUCCESS;
}

// Not every cuda.h declares this.
int register_logger(void *callback) __asm__("cuLogsRegisterCallback");
int register_logger(void *callback) {
    logger = callback;
    return 0;
}
