#pragma once

struct Step {
    int size;
    int count;
};

// Adds size * count to the total.
__global__ void advance(Step step);
