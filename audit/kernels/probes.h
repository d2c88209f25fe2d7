#pragma once

// The pointers are to one int each, and untyped so that probes need no casts.
extern "C" {
__global__ void nothing(void);
__global__ void store(void *to, int value);
__global__ void add(void *to, int value);
__global__ void copy(void *to, const void *from);
__global__ void trap(void);
// Accepts blocks of up to 128 threads.
__global__ void bounded(void);
// global = table[0]
__global__ void table_to_global(void);
__global__ void in_another_file(void);
}

__global__ void mangled(char first, double second);
