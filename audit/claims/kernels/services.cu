// Kernels that use the heap, printf and assert. A module of its own keeps those from other probes.
// As in probes.cu, the pointers are to one int each.

#undef NDEBUG
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

extern "C" __global__ void can_allocate(void *to, unsigned bytes) {
    void *memory = malloc(bytes);
    *(int *)to = memory != NULL;
    free(memory);
}

// Prints a line, and then sets the int.
extern "C" __global__ void greet(void *done) {
    printf("%s from the device\n", "Hello");
    __threadfence_system();
    *(volatile int *)done = 1;
}

extern "C" __global__ void insist(int on_purpose) { assert(on_purpose); }
