// Built for compute capability 7.5 alone, with no PTX.

__global__ void only_for_turing(void) {}
