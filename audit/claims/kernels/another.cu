// A module of its own, which nothing loads until its kernel is launched.

extern "C" __global__ void in_another_file(void) {}
