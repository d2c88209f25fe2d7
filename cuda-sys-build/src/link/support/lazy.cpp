// Stands between a program and one of NVIDIA's libraries. Each function is a jump through a slot,
// which the first call fills in. cuda-sys-build defines these above:
//   FILE_NAME  the name by which the loader knows the library
//   NEEDED     the names of those that it needs and would not find by itself, each before a comma
//   HAS        the name of the function that says whether it can be loaded
//   REMEDY     what to do if it cannot
//   FUNCTIONS  a line of assembly, `lazy NAME`, for each function
//   ANCHOR     if the program needs the library to start, a function that has no slot

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

struct Slot {
    void *target;
    const char *name;
};

struct Library {
    void *handle;
    char problem[512];
};

static Library library;

#ifdef ANCHOR
extern "C" void ANCHOR();
static void (*volatile anchor)() = ANCHOR;
#endif

static void load() {
    const char *needed[] = {NEEDED NULL};
    // They may need one another, in any order.
    for (unsigned round = 1; round < sizeof needed / sizeof *needed; round++) {
        for (const char **name = needed; *name; name++) dlopen(*name, RTLD_LAZY);
    }
    library.handle = dlopen(FILE_NAME, RTLD_LAZY);
    const char *problem = dlerror();
    if (!library.handle) snprintf(library.problem, sizeof library.problem, "%s", problem);
}

// Several threads may ask at once. All of them then get the same answer.
static pthread_once_t once = PTHREAD_ONCE_INIT;

extern "C" __attribute__((visibility("hidden"))) bool HAS() {
    pthread_once(&once, load);
    return library.handle;
}

static void stop() {
    fflush(NULL);
    // The loader's own status for a missing library or symbol.
    _exit(127);
}

__attribute__((used)) static void *resolve(Slot *slot) __asm__("cuda_sys_resolve");
static void *resolve(Slot *slot) {
#ifdef ANCHOR
    // The linker keeps a library only if code that it keeps refers to it.
    (void)anchor;
#endif
    if (!HAS()) {
        fprintf(stderr, "error: %s was called, but " FILE_NAME " cannot be loaded: %s\n", slot->name, library.problem);
        fputs("help: " REMEDY "\n", stderr);
        stop();
    }
    // As with any linked library, one that is preloaded comes first.
    void *target = dlsym(RTLD_DEFAULT, slot->name);
    if (!target) target = dlsym(library.handle, slot->name);
    if (!target) {
        fprintf(stderr, "error: %s was called, but the installed " FILE_NAME " has no such function\n", slot->name);
        fputs("help: install a newer version, or ask for the version before the call\n", stderr);
        stop();
    }
    dlerror();
    __atomic_store_n(&slot->target, target, __ATOMIC_RELEASE);
    return target;
}

// `first_call` gets the slot's address in a register that holds no argument. It saves those that
// may, has `resolve` find the function, and jumps there, so that no frame of ours is left.
#if defined(__x86_64__)
#define JUMP "jmp *2f(%rip); 1: lea 2f(%rip), %r11; jmp first_call"
#define FIRST_CALL                                                                                 \
    ".irp r, rax, rdi, rsi, rdx, rcx, r8, r9; push %\\r; .endr; sub $128, %rsp;"                   \
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7; movups %xmm\\n, 16 * \\n(%rsp); .endr;"                       \
    "mov %r11, %rdi; call cuda_sys_resolve; mov %rax, %r11;"                                       \
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7; movups 16 * \\n(%rsp), %xmm\\n; .endr;"                       \
    "add $128, %rsp; .irp r, r9, r8, rcx, rdx, rsi, rdi, rax; pop %\\r; .endr; jmp *%r11"
#else
#define JUMP "adrp x16, 2f; add x16, x16, :lo12:2f; ldr x17, [x16]; br x17; 1: b first_call"
#define FIRST_CALL                                                                                 \
    "sub sp, sp, 208; str x30, [sp, 200];"                                                         \
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7; str q\\n, [sp, 16 * \\n]; .endr;"                             \
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8; str x\\n, [sp, 128 + 8 * \\n]; .endr;"                     \
    "mov x0, x16; bl cuda_sys_resolve; mov x17, x0;"                                               \
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7; ldr q\\n, [sp, 16 * \\n]; .endr;"                             \
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8; ldr x\\n, [sp, 128 + 8 * \\n]; .endr;"                     \
    "ldr x30, [sp, 200]; add sp, sp, 208; br x17"
#endif

// Each function has sections of its own, so that the linker can drop it. It is weak, since two
// crates may name one library, and hidden, so that no other library takes it for the real one.
__asm__(".pushsection .text.first_call, \"ax\", %progbits; .balign 16\n"
        "first_call: " FIRST_CALL "\n"
        ".popsection\n"
        ".macro lazy name\n"
        ".pushsection .text.\\name, \"ax\", %progbits; .balign 16\n"
        ".weak \\name; .hidden \\name; .type \\name, %function\n"
        "\\name: " JUMP "\n"
        ".popsection\n"
        ".pushsection .data.\\name, \"aw\", %progbits; .balign 8\n"
        "2: .quad 1b, 3f; 3: .asciz \"\\name\"\n"
        ".popsection\n"
        ".endm\n" FUNCTIONS);
