//! Code that is loaded while the program runs, and kernels as handles.

use std::ffi::CString;

use super::prelude::*;

pub const CLAIMS: &[Claim] = &[
    claim! { loaded_ptx_launches_by_handle: Documented(api: cudaLibraryLoadData, cudaLibraryGetKernel, cudaLaunchKernel);
        "PTX loads from memory, and a kernel's handle launches as an address does; an unknown name gives `cudaErrorSymbolNotFound`."
        [cudaLibraryLoadData, cudaLibraryGetKernel, cudaLibraryGetKernelCount, cudaLibraryEnumerateKernels] {
        let (library, d) = (loaded(), device(INT));
        let kernel: cudaKernel_t = get!(out => cudaLibraryGetKernel(out, library, c"put".as_ptr()));
        ok!(cudaLaunchKernel(kernel.cast(), 1.into(), 1.into(), kernel_node(store, d, 5).kernelParams, 0, LEGACY));
        expect!(read(d) => 5);
        expect!(get!(out => cudaLibraryGetKernelCount(out, library)) => 1);
        expect!(get!(out => cudaLibraryEnumerateKernels(out, 1, library)) == kernel => true);
        expect!(cudaLibraryGetKernel(&mut null_mut(), library, c"Put".as_ptr()) => cudaErrorSymbolNotFound);
    }},
    claim! { a_librarys_variable_is_a_pointer: Documented(api: cudaLibraryGetGlobal, cudaLibraryGetManaged);
        "A library's variable comes as a device pointer and a size, not as a symbol; a managed one can be read on the host."
        [cudaLibraryGetGlobal, cudaLibraryGetManaged] {
        require!(cudaDevAttrManagedMemory);
        let (library, mut bytes) = (loaded(), 0);
        let plain = get!(out => cudaLibraryGetGlobal(out, &mut bytes, library, c"plain".as_ptr()));
        expect!((read(plain), bytes) => (7, INT));
        expect!(peek(get!(out => cudaLibraryGetManaged(out, &mut bytes, library, c"shared".as_ptr()))) => 8);
    }},
    claim! { each_load_has_its_own_variables: Observed;
        "The same code loaded twice has two sets of variables, and unloading one frees only its own."
        [cudaLibraryLoadData, cudaLibraryUnload] {
        let libraries = [loaded(), loaded()];
        let [first, second] = libraries.map(|library| get!(out => cudaLibraryGetGlobal(out, &mut 0, library, c"plain".as_ptr())));
        ok!(launch!(store<<<1, 1>>>(first, 5)));
        expect!([read(first), read(second)] => [5, 7]);
        ok!(cudaLibraryUnload(libraries[0]));
        expect!([kind_of(first), kind_of(second)] => [cudaMemoryTypeUnregistered, cudaMemoryTypeDevice]);
    }},
    claim! { a_library_loads_from_a_file: Documented(api: cudaLibraryLoadFromFile; types: cudaErrorFileNotFound);
        "A library loads from a PTX file, and a path that leads nowhere gives `cudaErrorFileNotFound`. Only observed: the file needs no terminator."
        [cudaLibraryLoadFromFile] {
        let (folder, mut library) = (folder(), null_mut());
        let file = folder.path().join("code.ptx");
        let path = CString::new(file.as_os_str().as_encoded_bytes()).expect("a path");
        let mut load = || call!(cudaLibraryLoadFromFile(&mut library, path.as_ptr(), null_mut(), null_mut(), 0, null_mut(), null_mut(), 0));
        expect!(load() => cudaErrorFileNotFound);
        std::fs::write(file, PTX).expect("a new folder");
        expect!(load() => cudaSuccess);
        expect!(get!(out => cudaLibraryGetKernelCount(out, library)) => 1);
    }},
    claim! { bad_code_has_three_errors: Documented(types: cudaErrorUnsupportedPtxVersion, cudaErrorInvalidPtx, cudaErrorInvalidKernelImage);
        "PTX from a newer toolkit gives `cudaErrorUnsupportedPtxVersion`, PTX with a mistake `cudaErrorInvalidPtx`, and other text `cudaErrorInvalidKernelImage`."
        [cudaLibraryLoadData] {
        expect!(first_failure(PTX) => cudaSuccess);
        expect!(first_failure(&PTX.replace("7.0", "99.0")) => cudaErrorUnsupportedPtxVersion);
        expect!(first_failure(&PTX.replace("ret;", "oops;")) => cudaErrorInvalidPtx);
        expect!(first_failure("This is no code at all.") => cudaErrorInvalidKernelImage);
    }},
    claim! { a_kernel_has_two_handles: Documented(api: cudaGetKernel, cudaGetFuncBySymbol, CUDART_CUDA_module);
        "A compiled kernel's address leads to a kernel handle, and to a function handle that the driver API launches. Only observed: the two differ."
        [cudaGetKernel, cudaGetFuncBySymbol] {
        let d = device(INT);
        let kernel: cudaKernel_t = get!(out => cudaGetKernel(out, add as _));
        let function: cudaFunction_t = get!(out => cudaGetFuncBySymbol(out, add as _));
        expect!(kernel.addr() == function.addr() => false);
        ok!(cudaLaunchKernel(kernel.cast(), 1.into(), 1.into(), kernel_node(add, d, 1).kernelParams, 0, LEGACY));
        driver!(ok cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, LEGACY, kernel_node(add, d, 10).kernelParams, null::<c_void>()));
        expect!(read(d) => 11);
    }},
    claim! { the_later_attribute_wins: Contradicts(api: cudaKernelSetAttributeForDevice);
        "`cudaFuncSetAttribute` replaces an attribute set on the kernel's handle. From 13.0 the reverse holds too; on 12.9 it does not."
        [cudaKernelSetAttributeForDevice, cudaFuncSetAttribute] {
        let (kernel, which) = (get!(out => cudaGetKernel(out, nothing as _)), cudaFuncAttributeMaxDynamicSharedMemorySize);
        let limit = || {
            let attributes: cudaFuncAttributes = get!(out => cudaFuncGetAttributes(out, nothing as _));
            attributes.maxDynamicSharedSizeBytes
        };
        ok!(cudaKernelSetAttributeForDevice(kernel, which, 1024, 0));
        expect!(limit() => 1024);
        ok!(cudaFuncSetAttribute(nothing as _, which, 2048));
        expect!(limit() => 2048);
        ok!(cudaKernelSetAttributeForDevice(kernel, which, 4096, 0));
        expect!(limit() => if cfg!(cuda_ge_13_0) { 4096 } else { 2048 });
    }},
];

/// `put` does what `store` does.
const PTX: &str = ".version 7.0
.target sm_52
.address_size 64
.visible .global .align 4 .u32 plain = 7;
.visible .global .attribute(.managed) .align 4 .u32 shared = 8;
.visible .entry put(.param .u64 to, .param .u32 value) {
    .reg .u64 %address;
    .reg .u32 %number;
    ld.param.u64 %address, [to];
    ld.param.u32 %number, [value];
    st.u32 [%address], %number;
    ret;
}
";

// SAFETY, for these three: the code is terminated and never freed, and the outputs are live.

fn load(code: &str, library: &mut cudaLibrary_t) -> cudaError_t {
    let code = CString::new(code).expect("text").into_raw().cast();
    unsafe {
        call!(cudaLibraryLoadData(
            library,
            code,
            null_mut(),
            null_mut(),
            0,
            null_mut(),
            null_mut(),
            0
        ))
    }
}

fn loaded() -> cudaLibrary_t {
    let mut library = null_mut();
    crate::probe::succeed("load(PTX)", load(PTX, &mut library));
    library
}

/// Loading is lazy, so the code may not be looked at until a kernel is needed.
fn first_failure(code: &str) -> cudaError_t {
    let (mut library, mut kernel) = (null_mut(), null_mut());
    let mut status = load(code, &mut library);
    if status == cudaSuccess {
        status = unsafe { call!(cudaLibraryGetKernel(&mut kernel, library, c"put".as_ptr())) };
    }
    if status == cudaSuccess {
        status = unsafe { call!(cudaFuncGetAttributes(&mut Default::default(), kernel.cast())) };
    }
    status
}
