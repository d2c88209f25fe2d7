// Ends the program, with a message, when an exception leaves a function that Rust called.
#include <exception>
#include <stdio.h>

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
extern "C" [[noreturn]] void cuda_sys_escaped(const char *function) {
    fprintf(stderr, "a C++ exception left `%s`, which Rust called\n", function);
    try {
        throw;
    } catch (const std::exception &error) {
        fprintf(stderr, "%s\n", error.what());
    } catch (const char *text) {
        fprintf(stderr, "%s\n", text);
    } catch (...) {
    }
    fflush(NULL);
    try {
        throw;
    } catch (...) {
        std::terminate();
    }
}
#endif
