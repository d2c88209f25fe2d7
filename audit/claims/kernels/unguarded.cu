// Compiled by plain nvcc, since a `Build` stops a program that calls a kernel like a function.

extern "C" __global__ void unguarded(void *to) { *(int *)to = 5; }
