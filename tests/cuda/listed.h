#pragma once

struct Step {
    int size;
    int count;
};

__managed__ int total = 1;

// Adds size * count to the total.
__global__ void advance(Step step);
