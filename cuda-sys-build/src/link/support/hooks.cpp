// Where the user's files and Rust must agree. `rename.rs` sends two of the files' calls here.
#include <stdio.h>
#include <stdlib.h>

extern "C" {

// Rust writes each line as it ends. If C did not, their lines would change places in a pipe.
__attribute__((constructor(101))) static void buffer_lines() { setvbuf(stdout, NULL, _IOLBF, 0); }

static void (*exit_from_rust)(int) = exit;

// The generated Rust calls this before `main`.
void cuda_sys_start(void (*rusts_exit)(int)) { exit_from_rust = rusts_exit; }

// Rust's `exit` writes what `print!` has left in its buffer, and then calls C's. It returns if a
// destructor calls `exit` again, as one does whose `cudaFree` fails a check.
void cuda_sys_exit(int status) {
    exit_from_rust(status);
    exit(status);
}

// A kernel's host function starts with this call, and silently returns if it fails. The size of
// the grid and the rest are there only if `<<<>>>` has just put them there.
int __cudaPopCallConfiguration(void *grid, void *block, void *bytes, void *stream);
int cuda_sys_pop_configuration(void *grid, void *block, void *bytes, void *stream) {
    const int cudaErrorMissingConfiguration = 52;
    int status = __cudaPopCallConfiguration(grid, block, bytes, stream);
    if (status == cudaErrorMissingConfiguration) {
        fputs("error: a kernel was called like a function, which launches nothing\n"
              "help: write `launch!(kernel<<<grid, block>>>(arguments))`\n", stderr);
        abort();
    }
    return status;
}
}
