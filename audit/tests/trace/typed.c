// Made-up calls whose types are in the debug information, as nvcc would leave them there.

#include <stdio.h>
#include <stdlib.h>

#include "stand_in.h"

struct Item {
    char flag;
    unsigned low : 3, high : 7;
    float weight;
};

struct View {
    const struct Item *items;
    short count;
    enum { SUM, MEAN } mode;
    float rate;
    union { int whole; float real; } extra[2];
};

struct Item table[3];

void __device_stub__Z1k4View(struct View view) {}
void plain(double *sums, unsigned char shift) {}

static void step(struct Item *items, float rate) {
    static struct Kernel kernel = {"_Z1k4View", {sizeof(struct View)}};
    static struct View view;
    view.items = items, view.count = 3, view.rate = rate;
    void *arguments[] = {&view};
    inside = (struct Inside){&kernel, arguments};
    OK(cudaLaunchKernel, 7000, step, {1, 1, 1}, {4, 1, 1}, arguments, 0, NULL);
}

static void launch_plain(void *sums) {
    static struct Kernel kernel = {"plain", {8, 1}};
    void *arguments[] = {&sums, "\5"};
    inside = (struct Inside){&kernel, arguments};
    OK(cudaLaunchKernel, 7000, plain, {1, 1, 1}, {4, 1, 1}, arguments, 0, NULL);
}

void use_types(int is_wrong) {
    void *items = allocate(24), *sums = allocate(16);
    inside.variable = "table";
    OK(cudaMemcpyToSymbol, 3020, fresh(), table, sizeof table, 0, cudaMemcpyHostToDevice);
    step(items, is_wrong ? 0.2f : 0.02f);
    launch_plain(sums);
    OK(cudaMemcpy, 3020, (double[]){1, 2}, sums, 16, cudaMemcpyDeviceToHost);
    printf("sum \"3\"\t\xff\nno line break");
}

void move_large_data(int is_wrong) {
    static char bytes[(3 << 20) + 1];
    bytes[2 << 20] = is_wrong;
    OK(cudaMemcpy, 3020, bytes, allocate(sizeof bytes), sizeof bytes, cudaMemcpyDeviceToHost);
}

// The original's memory happens to hold zeros, and the port's something else.
void upload_unset_data(int is_wrong, int is_on_stack) {
    // Nothing has used the stack as far down as the start of this.
    char local[1 << 20];
    char *unset = is_on_stack ? local : malloc(1 << 20);
    void *sums = allocate(1024);
    if (is_wrong) unset[0] = 1;
    OK(cudaMemcpy, 3020, sums, unset, 1024, cudaMemcpyHostToDevice);
    launch_plain(sums);
}
