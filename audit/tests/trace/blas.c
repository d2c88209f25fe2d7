// Stands in for one of NVIDIA's libraries, which launches through the driver.

#include "stand_in.h"

void cublasSscal_v2(void *x, float alpha) {
    static struct Kernel kernel = {"scal", {8, 4}};
    DRIVER(cuEventQuery, fresh());
    DRIVER(cuLaunchKernel, (CUfunction)&kernel, 1, 1, 1, 4, 1, 1, .kernelParams = (void *[]){&x, &alpha});
}
