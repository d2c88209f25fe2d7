// Runs the user's `main` as the C library would have. This is linked after the user's files, so
// its constructor runs after theirs, and before Rust's runtime changes anything.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

// The calling convention lets a `main` with fewer parameters be called like this too.
extern "C" int users_main(int, char **, char **) __asm__("main");
extern "C" char **environ;

namespace {

// Rust ignores the first, and handles the others to report a stack overflow.
const int SIGNALS[] = {SIGPIPE, SIGSEGV, SIGBUS};
const int SIGNAL_COUNT = sizeof SIGNALS / sizeof *SIGNALS;
struct sigaction actions[SIGNAL_COUNT];

int argument_count;
char **arguments;

// glibc gives each constructor the arguments of `main`.
__attribute__((constructor)) void remember(int count, char **values) {
    argument_count = count;
    arguments = values;
    for (int i = 0; i < SIGNAL_COUNT; i++) sigaction(SIGNALS[i], NULL, &actions[i]);
}

} // namespace

extern "C" void cuda_sys_run_main() {
#ifndef __GLIBC__
    fputs("error: `run_c_main` needs glibc\nhelp: give `c_main` the arguments\n", stderr);
    exit(1);
#endif
    for (int i = 0; i < SIGNAL_COUNT; i++) sigaction(SIGNALS[i], &actions[i], NULL);
    // Unwinding ends here, as it does in C's `_start`. An uncaught exception then terminates the
    // program in C++'s way, and `pthread_exit` ends the thread, with no frame of Rust's in between.
#if defined(__x86_64__)
    __asm__ volatile(".cfi_undefined rip" ::: "memory");
#elif defined(__aarch64__)
    __asm__ volatile(".cfi_undefined x30" ::: "memory");
#endif
    exit(users_main(argument_count, arguments, environ));
}
