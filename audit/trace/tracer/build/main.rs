//! Finds CUPTI, and writes the tracer's bindings and its tables of parameters.

mod rules;
mod schema;

use std::path::PathBuf;
use std::{env, fs};

/// The C that the tracer gets bindings for, as its module `c`.
const SOURCE: &str = "#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <link.h>
#include <unistd.h>
#include <unwind.h>
#include <cupti.h>
extern cudaError_t cudaProfilerStart(void), cudaProfilerStop(void);";

/// Where the toolkit has CUPTI.
struct Cupti {
    /// The toolkit's include path, with the folder of CUPTI's headers.
    include: Vec<PathBuf>,
    library: PathBuf,
}

/// Tells `../build.rs` where the generated files and CUPTI are, or else why there is no tracer.
fn main() {
    println!("cargo::rustc-check-cfg=cfg(has_tracer)\ncargo::rerun-if-changed=build");
    if let Err(problem) = generate() {
        let (cause, help) = problem.split_once('\n').expect("each has a remedy");
        println!("cargo::metadata=PROBLEM={cause}\ncargo::metadata=HELP={help}");
    }
}

fn generate() -> Result<(), String> {
    let version: u32 = variable("DEP_CUDART_VERSION").parse().expect("a number");
    let Cupti { include, library } = find_cupti(version)?;
    let (bindings, out) = (bindings(&include)?, PathBuf::from(variable("OUT_DIR")));
    let items = syn::parse_file(&bindings).expect("bindgen writes valid Rust").items;
    fs::write(out.join("c.rs"), bindings).expect("OUT_DIR is writable");
    fs::write(out.join("schema.rs"), schema::generate(&items)).expect("OUT_DIR is writable");

    let include = env::join_paths(include).expect("cuda-sys has joined these");
    println!("cargo::rustc-cfg=has_tracer");
    println!("cargo::metadata=GENERATED={}", out.display());
    println!("cargo::metadata=CUPTI_INCLUDE={}", include.display());
    println!("cargo::metadata=CUPTI_LIBRARY={}", library.display());
    Ok(())
}

fn variable(name: &str) -> String {
    env::var(name).expect(name)
}

/// Looks beside the runtime, in NVIDIA's `extras/CUPTI`, and in the folder of pip's own package.
fn find_cupti(version: u32) -> Result<Cupti, String> {
    if variable("CARGO_CFG_TARGET_OS") != "linux" {
        return Err("`trace` runs only on Linux\nhelp: trace there; `diff` works anywhere".into());
    }
    if version < 12080 {
        return Err(
            "`trace` needs CUDA 12.8 or later, and this audit was built with an older one\n\
                    help: set CUDA_PATH to a newer toolkit, and build audit again"
                .into(),
        );
    }
    let root = PathBuf::from(variable("DEP_CUDART_ROOT"));
    let mut include: Vec<PathBuf> = env::split_paths(&variable("DEP_CUDART_INCLUDE")).collect();
    let (extras, wheel) = (root.join("extras/CUPTI"), root.with_file_name("cuda_cupti"));
    let places = [
        (include[0].clone(), PathBuf::from(variable("DEP_CUDART_LIB_DIR"))),
        (extras.join("include"), extras.join("lib64")),
        (wheel.join("include"), wheel.join("lib")),
    ];
    for (headers, libraries) in places {
        let library = libraries.join(format!("libcupti.so.{}", version / 1000));
        if headers.is_dir() {
            println!("cargo::rerun-if-changed={}", headers.display());
        }
        if headers.join("generated_cuda_runtime_api_meta.h").is_file() && library.is_file() {
            include.push(headers);
            return Ok(Cupti { include, library });
        }
    }
    Err(format!(
        "`trace` needs CUPTI, and the toolkit at {} had none when this audit was built\n\
         help: install pip's `nvidia-cuda-cupti` or conda's `cuda-cupti-dev` into it (for one that \
         `scripts/with-cuda` installed, run `scripts/toolkit chosen cupti`), and build audit again",
        root.display()
    ))
}

fn bindings(include: &[PathBuf]) -> Result<String, String> {
    let style = bindgen::EnumVariation::NewType { is_bitfield: false, is_global: false };
    bindgen::Builder::default()
        .header_contents("tracer.h", SOURCE)
        .clang_args(include.iter().map(|folder| format!("-I{}", folder.display())))
        .allowlist_type("cu(da|Launch|Func|Kernel|Occupancy|Graph|Mem|Stream|Event).*_params")
        .allowlist_type("cu(CtxSynchronize|(Library|Module)Get).*_params")
        .allowlist_type("CUpti_(CallbackData|CallbackDomain|CallbackIdState|StateData|.*_api_trace_cbid)")
        .allowlist_type("CUresult|CUmemorytype|CUpointer_attribute|CUdevice_attribute|link_map")
        .allowlist_function("cuda.*|dl(open|sym|addr1)|mmap|munmap|(posix_)?fallocate")
        .allowlist_function("_Unwind_(Backtrace|GetIP|GetCFA)")
        .allowlist_function("pthread_(self|getattr_np|attr_getstack|attr_destroy)")
        .allowlist_function("process_vm_readv|getpid|getpagesize|pthread_atfork|free")
        .allowlist_var("CUDART_VERSION|RTLD_.*|PROT_.*|MAP_SHARED|CU_LAUNCH_PARAM_.*_AS_INT")
        .default_enum_style(style)
        .generate_comments(false)
        .derive_debug(false)
        .layout_tests(false)
        .formatter(bindgen::Formatter::None)
        .generate()
        .map(|bindings| bindings.to_string())
        .map_err(|error| {
            format!("CUPTI's headers could not be read: {error}\nhelp: install the CUPTI of this toolkit's version, and build audit again")
        })
}
