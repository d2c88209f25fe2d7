// Given to `file`, so Rust gets only what listed.h declares, and the instance that it asks for.

#include "listed.h"

__global__ void advance(Step step) { total += step.size * step.count; }

template <int Factor> __global__ void multiply_add(int addend) { total = total * Factor + addend; }
