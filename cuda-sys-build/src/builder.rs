//! `Build`, whose methods fill in the `Settings` that `driver::run` is given.

use std::path::Path;

#[cfg(feature = "compile-commands")]
use crate::compile_commands;
use crate::driver;
use crate::error::{self, Error};
use crate::settings::{Define, Options, OtherLibrary, Settings, Source};

/// The files and options of one CUDA program, which [`compile`](Self::compile) makes into a static
/// library and its Rust declarations. Use it in a build script.
///
/// ```no_run
/// cuda_sys_build::Build::new()
///     .sources(["cuda/main.cu", "cuda/util.c"])
///     .include("include")
///     .flag("--use_fast_math")
///     .library("cublas")
///     .compile("kernels");
/// ```
///
/// Nothing is compiled before `compile`, which also reports any mistake in the other methods' arguments.
/// Relative paths start at the folder of the crate's `Cargo.toml`.
///
/// Keep one program in one `Build`. A build script may compile several, under different names, but
/// each has Rust types of its own.
#[derive(Clone, Debug, Default)]
pub struct Build {
    settings: Settings,
}

impl Build {
    /// Starts a build with no files, no flags and the [default architectures](Self::architectures).
    ///
    /// ```no_run
    /// let mut build = cuda_sys_build::Build::new();
    /// build.source("cuda/app.cu");
    /// if std::env::var("PROFILE").is_ok_and(|profile| profile == "debug") {
    ///     build.flag("-G");
    /// }
    /// build.compile("kernels");
    /// ```
    pub fn new() -> Self {
        Self::default()
    }

    /// Compiles a file as it is, and gives Rust what it and its headers declare.
    ///
    /// ```no_run
    /// cuda_sys_build::Build::new().source("cuda/app.cu").compile("kernels");
    /// ```
    ///
    /// A `.cu`, `.cuh` or `.h` file is compiled as CUDA. The host compiler alone compiles a `.cpp`,
    /// `.cc` or `.cxx` file as C++, and a `.c` file as C.
    ///
    /// Rust does not get the declarations of the toolkit's headers, the system's, or those under a
    /// folder given with `-isystem`. The file's `main` is `c_main` in Rust, and `run_c_main()` runs
    /// it as the whole program.
    pub fn source(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.source_with(path, [""; 0])
    }

    /// Adds each file as [`source`](Self::source) does. Their global variables are initialised in
    /// this order.
    ///
    /// ```no_run
    /// cuda_sys_build::Build::new()
    ///     .sources(["cuda/main.cu", "cuda/util.c"])
    ///     .compile("kernels");
    /// ```
    pub fn sources(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> &mut Self {
        paths.into_iter().fold(self, |build, path| build.source(path))
    }

    /// Adds a [source](Self::source) that needs [flags](Self::flag) of its own. They come after the
    /// flags that all files get.
    ///
    /// ```no_run
    /// cuda_sys_build::Build::new()
    ///     .source("cuda/main.cu")
    ///     .source_with("cuda/fast.cu", ["--use_fast_math", "-DTILE=32"])
    ///     .compile("kernels");
    /// ```
    ///
    /// The file is still part of the one program, and shares its variables, functions and Rust types
    /// with the other files. If `source` names it too, it is compiled only with these flags.
    pub fn source_with(
        &mut self,
        path: impl AsRef<Path>,
        flags: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> &mut Self {
        let flags = flags.into_iter().map(|flag| flag.as_ref().to_owned()).collect();
        let options = Options { flags, ..Options::default() };
        self.settings.sources.push(Source { path: path.as_ref().to_owned(), options });
        self
    }

    /// Adds the files of a CMake project as [sources](Self::source), each with the flags that it has
    /// in the project's `compile_commands.json`. This needs the feature `compile-commands`.
    ///
    /// ```no_run
    /// cuda_sys_build::Build::new()
    ///     .compile_commands("build/compile_commands.json", |file| !file.ends_with("tests.cu"))
    ///     .compile("kernels");
    /// ```
    ///
    /// CMake writes that file if it is configured with `-DCMAKE_EXPORT_COMPILE_COMMANDS=ON`. `filter`
    /// is given each file's absolute path, and returns whether to add it. Accept only the files of
    /// one program. The list does not say what CMake links, so add that with
    /// [`library`](Self::library) or a `-l` [flag](Self::flag).
    ///
    /// If the list cannot be read, [`compile`](Self::compile) reports that.
    #[cfg(feature = "compile-commands")]
    pub fn compile_commands(
        &mut self,
        path: impl AsRef<Path>,
        filter: impl FnMut(&Path) -> bool,
    ) -> &mut Self {
        match compile_commands::read(path.as_ref(), filter) {
            Ok(sources) => self.settings.sources.extend(sources),
            Err(error) => drop(self.settings.mistake.get_or_insert(error)),
        }
        self
    }

    /// Gives Rust an instance of a function template or a kernel template that a source defines.
    ///
    /// ```no_run
    /// // Rust then has `larger::<f32>(a, b)` and `launch!(reduce::<f64, 8><<<1, 8>>>(data))`.
    /// cuda_sys_build::Build::new()
    ///     .source("cuda/app.cu")
    ///     .instance("larger<float>")
    ///     .instance("reduce<double, 8>")
    ///     .compile("kernels");
    /// ```
    ///
    /// Rust cannot instantiate a C++ template by itself. It gets an instance of a host function only
    /// in this way, and an instance of a kernel also if a source uses it. Give each of the template's
    /// arguments, as C++ writes them or with Rust's names for numbers: `reduce<f64, 8>`.
    pub fn instance(&mut self, instance: &str) -> &mut Self {
        self.settings.instances.push(instance.to_owned());
        self
    }

    /// Gives Rust a class's public methods and constructors, as unsafe methods.
    ///
    /// ```no_run
    /// // Rust then calls `Options::new(argc, argv)` and `options.print()`.
    /// cuda_sys_build::Build::new()
    ///     .source("cuda/app.cu")
    ///     .methods("Options")
    ///     .compile("kernels");
    /// ```
    ///
    /// `class` is the name that C++ has for it, such as `ns::Matrix<float>`.
    ///
    /// If C++ may copy the class byte for byte, `new` returns an ordinary Rust value. Any other object
    /// must stay where C++ has built it. So `new` returns a `CppBox` of it, which runs the destructor
    /// when it is dropped, and the class is neither `Copy` nor `Default`. `docs/cpp.md` has more.
    pub fn methods(&mut self, class: &str) -> &mut Self {
        self.settings.classes.push(class.to_owned());
        self
    }

    /// Sends C's calls of a function to a Rust function, so that you can port it before its callers.
    /// Delete its body from the source, and leave its prototype.
    ///
    /// ```no_run
    /// // C's `clamp` is now the Rust function `clamp` of the module that includes `kernels.rs`.
    /// cuda_sys_build::Build::new().source("cuda/app.cu").ported("clamp").compile("kernels");
    /// ```
    ///
    /// The Rust function has the signature with which Rust would have called the C function, and
    /// rustc checks that. A panic in it aborts the program.
    ///
    /// | `function` | The Rust function |
    /// |---|---|
    /// | `ns::leaf` | `ns_leaf` |
    /// | `norm(float)`, one of several overloads | `norm_float` |
    /// | `Grid::step`, a method | `Grid_step`, which takes `this` first |
    pub fn ported(&mut self, function: &str) -> &mut Self {
        self.settings.ported.push(function.to_owned());
        self
    }

    /// Links one of the toolkit's libraries, and gives Rust its declarations. The build needs no
    /// `.cu` file for this.
    ///
    /// ```no_run
    /// // Rust then has `cublasCreate`, `cublasSgemm` and the rest of `cublas_v2.h`.
    /// cuda_sys_build::Build::new().library("cublas").compile("libraries");
    /// ```
    ///
    /// `name` is one of `cublas`, `cublasLt`, `cufft`, `curand`, `cusparse`, `cusolver`, `nvrtc`,
    /// `nvtx`, `cuda` (the driver API), `gl_interop`, `egl_interop` and `vdpau_interop`. For any other,
    /// use [`other_library`](Self::other_library).
    ///
    /// Name a library in the same `Build` as the sources that share its handles, since another `Build`
    /// has Rust types of its own.
    pub fn library(&mut self, name: &str) -> &mut Self {
        self.settings.libraries.push(name.to_owned());
        self
    }

    /// Does what [`library`](Self::library) does, but the program opens the library only when it first
    /// calls it, from Rust or from C. So the program starts on a machine that lacks the library.
    ///
    /// ```no_run
    /// // Rust then also has `has_cublas()`, which says whether cuBLAS can be opened.
    /// cuda_sys_build::Build::new().optional_library("cublas").compile("libraries");
    /// ```
    ///
    /// A call without the library stops the program, with the library's name and the remedy. This needs
    /// Linux, on x86-64 or Arm.
    pub fn optional_library(&mut self, name: &str) -> &mut Self {
        self.settings.optional_libraries.push(name.to_owned());
        self.library(name)
    }

    /// Links any C library, and gives Rust the declarations of its header.
    ///
    /// ```no_run
    /// cuda_sys_build::Build::new()
    ///     .other_library("nccl.h", "nccl")
    ///     .other_library("vendor/codec.h", "vendor/libcodec.so")
    ///     .compile("libraries");
    /// ```
    ///
    /// `header` is a path, or a name for `#include <…>`. Rust also gets the headers that it includes,
    /// if their names start as its own does: `cudnn.h` brings `cudnn_ops.h`.
    ///
    /// `library` is the path of a `.so` or `.a` file, or a name as for `-l`. A name is looked for in
    /// the toolkit, in the folders of `-L` flags, in pip's wheels beside the toolkit, and then in the
    /// compiler's folders. For a header that needs several libraries, call this once for each.
    pub fn other_library(
        &mut self,
        header: impl AsRef<Path>,
        library: impl AsRef<Path>,
    ) -> &mut Self {
        let (header, library) = (header.as_ref().to_owned(), library.as_ref().to_owned());
        self.settings.other_libraries.push(OtherLibrary { header, library });
        self
    }

    /// Compiles a file as [`source`](Self::source) does, but gives Rust none of its declarations.
    ///
    /// ```no_run
    /// cuda_sys_build::Build::new()
    ///     .source("cuda/main.cu")
    ///     .file("cuda/internals.cu")
    ///     .compile("kernels");
    /// ```
    ///
    /// Rust still gets what you ask for by name, with [`header`](Self::header),
    /// [`instance`](Self::instance) or [`methods`](Self::methods).
    pub fn file(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.settings.files.push(path.as_ref().to_owned());
        self
    }

    /// Gives Rust what a header declares. A [file](Self::file) must include it, so that nvcc can
    /// confirm the declarations.
    ///
    /// ```no_run
    /// cuda_sys_build::Build::new()
    ///     .file("cuda/add.cu")
    ///     .header("cuda/add.h")
    ///     .compile("kernels");
    /// ```
    ///
    /// Its items have the names and the types that [`source`](Self::source) would give them.
    pub fn header(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.settings.headers.push(path.as_ref().to_owned());
        self
    }

    /// Adds a folder in which `#include` looks for headers, as nvcc's `-I` does.
    ///
    /// ```no_run
    /// cuda_sys_build::Build::new()
    ///     .source("cuda/app.cu")
    ///     .include("include")
    ///     .compile("kernels");
    /// ```
    ///
    /// Rust gets the declarations of the headers that a source includes from there. To keep them out,
    /// give the folder as `flag("-isystem=include")` instead.
    pub fn include(&mut self, folder: impl AsRef<Path>) -> &mut Self {
        self.settings.includes.push(folder.as_ref().to_owned());
        self
    }

    /// Adds each folder as [`include`](Self::include) does.
    ///
    /// ```no_run
    /// cuda_sys_build::Build::new()
    ///     .source("cuda/app.cu")
    ///     .includes(["include", "../common"])
    ///     .compile("kernels");
    /// ```
    pub fn includes(&mut self, folders: impl IntoIterator<Item = impl AsRef<Path>>) -> &mut Self {
        folders.into_iter().fold(self, |build, folder| build.include(folder))
    }

    /// Defines a macro for all files, as nvcc's `-D` does. With `None`, its value is 1.
    ///
    /// ```no_run
    /// cuda_sys_build::Build::new()
    ///     .source("cuda/app.cu")
    ///     .define("TILE", "16")
    ///     .define("NDEBUG", None)
    ///     .define("GREETING", r#""Hello, world""#)
    ///     .compile("kernels");
    /// ```
    ///
    /// The value must be one line. It reaches the preprocessor as it is written, so its commas and
    /// quotes need no escaping for nvcc or a shell. Rust gets no constant for the macro, since no file
    /// declares it.
    pub fn define<'a>(&mut self, name: &str, value: impl Into<Option<&'a str>>) -> &mut Self {
        let value = value.into().unwrap_or("1").to_owned();
        self.settings.defines.push(Define { name: name.to_owned(), value });
        self
    }

    /// Adds one argument to nvcc's command line, for all files.
    ///
    /// ```no_run
    /// cuda_sys_build::Build::new()
    ///     .source("cuda/app.cu")
    ///     .flag("--use_fast_math")
    ///     .flag("-lm")
    ///     .compile("kernels");
    /// ```
    ///
    /// nvcc interprets it by its own rules. What it would link for `-l`, `-L` or a flag such as
    /// `-Xcompiler=-fopenmp` is linked into the Rust program. Device code is optimised in every cargo
    /// profile, so pass `-G` to debug it.
    pub fn flag(&mut self, flag: &str) -> &mut Self {
        self.settings.flags.push(flag.to_owned());
        self
    }

    /// Adds each argument as [`flag`](Self::flag) does. What a shell would split into two words is two
    /// arguments here.
    ///
    /// ```no_run
    /// cuda_sys_build::Build::new()
    ///     .source("cuda/app.cu")
    ///     .flags(["-O3", "-std=c++17", "-Xcompiler", "-fopenmp"])
    ///     .compile("kernels");
    /// ```
    pub fn flags(&mut self, flags: impl IntoIterator<Item = impl AsRef<str>>) -> &mut Self {
        flags.into_iter().fold(self, |build, flag| build.flag(flag.as_ref()))
    }

    /// Chooses the GPUs to compile for, with a list like CMake's `CUDA_ARCHITECTURES`.
    ///
    /// ```no_run
    /// cuda_sys_build::Build::new()
    ///     .source("cuda/app.cu")
    ///     .architectures("80-real;90")
    ///     .compile("kernels");
    /// ```
    ///
    /// | Entry | nvcc makes |
    /// |---|---|
    /// | `90` | machine code for compute capability 9.0, and PTX, which the driver compiles for later GPUs |
    /// | `90-real`, `90a-real` | only the machine code |
    /// | `90-virtual` | only the PTX |
    /// | `all` | machine code for each architecture that the toolkit knows, and PTX |
    /// | `all-major` | machine code for each major architecture, and PTX |
    /// | `native` | machine code for the GPUs of the machine that builds |
    /// | `OFF` | what your own flags ask for, or else nvcc's default |
    ///
    /// Each of the last four must be the whole list. Without this call, the environment variable
    /// `CUDAARCHS` has the list, and without that it is `all-major`, unless a [flag](Self::flag)
    /// names architectures.
    pub fn architectures(&mut self, list: &str) -> &mut Self {
        self.settings.architectures = Some(list.to_owned());
        self
    }

    /// Lets one file use the `__device__` functions and variables of another, as nvcc's `-rdc=true`
    /// or `-dc` does. The device link that this needs is done too. It is off by default.
    ///
    /// ```no_run
    /// cuda_sys_build::Build::new()
    ///     .sources(["cuda/kernels.cu", "cuda/device_math.cu"])
    ///     .relocatable_device_code(true)
    ///     .compile("kernels");
    /// ```
    pub fn relocatable_device_code(&mut self, on: bool) -> &mut Self {
        self.settings.relocatable_device_code = on;
        self
    }

    /// Gives each thread its own default stream, as nvcc's `--default-stream per-thread` does. It is
    /// off by default.
    ///
    /// ```no_run
    /// cuda_sys_build::Build::new()
    ///     .source("cuda/app.cu")
    ///     .per_thread_default_stream(true)
    ///     .compile("kernels");
    /// ```
    ///
    /// This affects only the calls and launches in the files that it compiles. For the same in Rust,
    /// write `use cuda_sys::per_thread::*` in place of `use cuda_sys::*`.
    pub fn per_thread_default_stream(&mut self, on: bool) -> &mut Self {
        self.settings.per_thread_default_stream = on;
        self
    }

    /// Compiles the files into the static library `name`, has cargo link it, and writes its Rust
    /// declarations to `$OUT_DIR/name.rs`.
    ///
    /// ```no_run
    /// // The crate then has `include!(concat!(env!("OUT_DIR"), "/kernels.rs"));`.
    /// cuda_sys_build::Build::new().source("cuda/app.cu").compile("kernels");
    /// ```
    ///
    /// `name` may have ASCII letters, digits, `_` and `-`. This also sets the
    /// [version cfgs](crate::version_cfgs), and has cargo run the build script again when one of the
    /// files or their headers changes.
    ///
    /// If it fails, it prints the cause and the remedy, and ends the build script. To go on instead,
    /// use [`try_compile`](Self::try_compile).
    pub fn compile(&self, name: &str) {
        error::or_exit(driver::run(&self.settings, name));
    }

    /// Does what [`compile`](Self::compile) does, but returns a failure to the caller.
    ///
    /// ```no_run
    /// println!("cargo::rustc-check-cfg=cfg(has_kernels)");
    /// match cuda_sys_build::Build::new().source("cuda/app.cu").try_compile("kernels") {
    ///     Ok(()) => println!("cargo::rustc-cfg=has_kernels"),
    ///     Err(error) => {
    ///         println!("cargo::warning=building without the kernels");
    ///         eprintln!("{error}");
    ///     }
    /// }
    /// ```
    ///
    /// # Errors
    ///
    /// It fails if a path does not exist, an option is invalid, nvcc or libclang cannot be run, a file
    /// does not compile or a library is missing. A declaration that Rust does not get is no failure.
    pub fn try_compile(&self, name: &str) -> Result<(), Error> {
        driver::run(&self.settings, name).inspect_err(|_| crate::cargo::print_warnings_and_inputs())
    }
}
