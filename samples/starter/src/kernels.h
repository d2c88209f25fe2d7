#pragma once

// What this file declares, Rust gets.

struct Samples {
    float start;
    float step;
    unsigned int count;
};
