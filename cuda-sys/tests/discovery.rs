//! Finding a toolkit, on made-up file systems.

#![cfg(unix)]

#[path = "../build/error.rs"]
mod error;
#[path = "../build/processor.rs"]
mod processor;
#[path = "../build/search.rs"]
mod search;
#[path = "../build/toolkit.rs"]
mod toolkit;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use toolkit::Toolkit;

const X86: &str = "x86_64-unknown-linux-gnu";

struct Machine(tempfile::TempDir);

impl Machine {
    fn new() -> Self {
        Self(tempfile::Builder::new().prefix("a machine").tempdir().unwrap())
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn file(&self, path: &str, text: &str) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
        self
    }

    fn headers(&self, dir: &str, version: u32) -> &Self {
        self.file(&format!("{dir}/cuda_runtime.h"), "")
            .file(&format!("{dir}/crt/host_config.h"), "");
        self.file(
            &format!("{dir}/cuda_runtime_api.h"),
            &format!("#define CUDART_VERSION  {version}\r\n"),
        )
    }

    fn toolkit(&self, root: &str) -> &Self {
        self.headers(&format!("{root}/include"), 13000)
            .file(&format!("{root}/lib/libcudart.so.13"), "");
        self.file(&format!("{root}/bin/nvcc"), "")
    }

    /// In a value, `@` stands for the machine's root.
    fn find(&self, target: &str, variables: &[(&str, &str)]) -> Result<Toolkit, String> {
        let root = self.0.path().to_str().unwrap();
        let variable = |name: &str| {
            Some(variables.iter().find(|(key, _)| *key == name)?.1.replace('@', root).into())
        };
        let store = &self.path("store");
        let search =
            search::Search { variable: &variable, target, system_root: self.0.path(), store };
        search.find().map_err(|error| error.to_string().replace(root, "@"))
    }
}

#[test]
fn every_layout_is_found() {
    let site = "t/lib/python3.12/site-packages/nvidia/cu13";
    for (target, include, lib) in [
        (X86, "t/include", "t/lib64/libcudart.so.13"),
        (X86, "t/targets/x86_64-linux/include", "t/targets/x86_64-linux/lib/libcudart_static.a"),
        (X86, "t/include", "t/lib/x86_64-linux-gnu/libcudart.so.13"),
        (X86, &format!("{site}/include"), &format!("{site}/lib/libcudart.so.13")),
        (X86, "t/nvidia/cu13/include", "t/nvidia/cu13/lib/libcudart.so.13"),
        ("x86_64-pc-windows-msvc", "t/include", "t/lib/x64/cudart_static.lib"),
        ("x86_64-pc-windows-msvc", "t/Library/include", "t/Library/lib/cudart.lib"),
    ] {
        let machine = Machine::new();
        let found = machine
            .headers(include, 13000)
            .file(lib, "")
            .find(target, &[("CUDA_PATH", "@/t")])
            .unwrap();
        assert_eq!(found.include, [machine.path(include)]);
        assert_eq!(found.static_lib.or(found.shared_lib), Some(machine.path(lib)));
    }
}

#[test]
fn split_wheels_take_crt_from_the_compilers_package() {
    let machine = Machine::new();
    machine
        .headers("t/nvidia/cuda_runtime/include", 11080)
        .file("t/nvidia/cuda_runtime/lib/libcudart.so.11.0", "");
    fs::remove_dir_all(machine.path("t/nvidia/cuda_runtime/include/crt")).unwrap();
    assert!(
        machine.find(X86, &[("CUDA_PATH", "@/t")]).unwrap_err().contains("no crt/host_config.h")
    );

    let found = machine
        .file("t/nvidia/cuda_nvcc/include/crt/host_config.h", "")
        .find(X86, &[("CUDA_PATH", "@/t")])
        .unwrap();
    assert_eq!(found.include[1], machine.path("t/nvidia/cuda_nvcc/include"));
    assert_eq!((found.version, found.nvcc), (11080, None));
}

#[test]
fn the_targets_folder_follows_cargos_target() {
    let machine = Machine::new();
    machine.toolkit("t/targets/sbsa-linux").toolkit("t/targets/x86_64-linux");
    symlink("targets/x86_64-linux/include", machine.path("t/include")).unwrap();
    symlink("targets/x86_64-linux/lib", machine.path("t/lib64")).unwrap();
    let lib_dir = |target| machine.find(target, &[("CUDA_PATH", "@/t")]).map(|found| found.lib_dir);
    assert_eq!(lib_dir(X86), Ok(machine.path("t/targets/x86_64-linux/lib")));
    assert_eq!(lib_dir("aarch64-unknown-linux-gnu"), Ok(machine.path("t/targets/sbsa-linux/lib")));
    assert!(lib_dir("powerpc64le-unknown-linux-gnu").unwrap_err().contains("ppc64le-linux"));
}

#[test]
fn the_order_is_the_documented_one() {
    let mut variables = vec![
        ("CUDA_PATH", "@/1"),
        ("CUDA_HOME", "@/2"),
        ("CUDA_ROOT", "@/3"),
        ("CUDAToolkit_ROOT", "@/4"),
        ("PATH", "@/nothing:@/5/bin"),
        ("CONDA_PREFIX", "@/6"),
        ("VIRTUAL_ENV", "@/7"),
    ];
    let places = [
        "usr/local/cuda",
        "opt/cuda",
        "usr/local/cuda-13.10",
        "usr/local/cuda-13.2",
        "usr",
        "store/13.5",
    ];
    let roots = [&["1", "2", "3", "4", "5", "6", "7"][..], &places].concat();
    let machine = Machine::new();
    for root in &roots {
        machine.toolkit(root);
    }
    machine.toolkit("store/default").file("store/chosen", "13.5\n");
    for root in roots {
        assert_eq!(machine.find(X86, &variables).unwrap().root, machine.path(root));
        if variables.is_empty() {
            fs::remove_dir_all(machine.path(root).join("include")).unwrap();
        } else {
            variables.remove(0);
        }
    }
    let error = machine.find(X86, &[]).unwrap_err();
    assert!(
        error.starts_with("error: no CUDA toolkit") && error.contains("help: set CUDA_PATH"),
        "{error}"
    );
}

#[test]
fn a_runtime_without_nvcc_is_used_only_when_no_whole_toolkit_follows() {
    let machine = Machine::new();
    let wheel = "venv/lib/python3.12/site-packages/nvidia/cu13";
    fs::remove_file(machine.toolkit(wheel).path(wheel).join("bin/nvcc")).unwrap();
    let root = || machine.find(X86, &[("VIRTUAL_ENV", "@/venv")]).unwrap().root;
    assert_eq!(root(), machine.path(wheel));
    machine.toolkit("store/default");
    assert_eq!(root(), machine.path("store/default"));
}

/// Where the build finds a toolkit that compiles kernels, the script installs none, and the reverse.
#[test]
fn the_set_up_script_agrees() {
    let wheel = "t/lib/python3.12/site-packages/nvidia/cu13";
    let header = "include/cuda_runtime_api.h";
    let mut outcomes = Vec::new();
    for (root, variable, value) in [
        ("t", "PATH", "@/t/bin"),
        ("t", "CONDA_PREFIX", "@/t"),
        (wheel, "VIRTUAL_ENV", "@/t"),
        ("usr/local/cuda-13.0", "NONE", ""),
        ("usr", "NONE", ""),
    ] {
        for (part, text) in [
            ("other", Some("")),
            ("bin/nvcc", None),
            ("include/cuda_runtime.h", None),
            ("include/crt/host_config.h", None),
            ("lib/libcudart.so.13", None),
            (header, Some("#define CUDART_VERSION 11050")),
            (header, Some("#define CUDART_VERSION 12090")),
        ] {
            let machine = Machine::new();
            let path = machine.toolkit(root).path(root).join(part);
            text.map_or_else(|| fs::remove_file(&path), |text| fs::write(&path, text)).unwrap();
            let build = machine.find(X86, &[(variable, value)]).is_ok_and(|t| t.compiles_kernels());

            let top = machine.0.path().to_str().unwrap();
            let script = std::process::Command::new("/bin/bash")
                .args(["-c", r#". "$0" && has_toolkit "$1""#])
                .args([concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/lib/find.sh"), top])
                .env_clear()
                .env("PATH", "/no/such/folder")
                .env(variable, value.replace('@', top))
                .output()
                .unwrap();
            assert_eq!(script.status.success(), build, "{root}, {part}: {script:?}");
            outcomes.push(build);
        }
    }
    assert_eq!(outcomes.iter().filter(|found| **found).count(), 5);
}

#[test]
fn a_symlinked_nvcc_leads_to_its_own_toolkit() {
    let machine = Machine::new();
    machine.toolkit("real").toolkit("usr").file("usr/sbin/other", "");
    symlink("../../real/bin/nvcc", machine.path("usr/sbin/nvcc")).unwrap();
    assert_eq!(machine.find(X86, &[("PATH", "@/usr/sbin")]).unwrap().root, machine.path("real"));
}

#[test]
fn a_wrong_named_root_never_leads_to_another_toolkit() {
    let machine = Machine::new();
    let error = machine
        .toolkit("usr")
        .find(X86, &[("CUDA_HOME", "@/typo"), ("CUDA_ROOT", "@/usr")])
        .unwrap_err();
    assert!(
        error.contains("CUDA_HOME") && error.contains("@/typo/include: no cuda_runtime.h"),
        "{error}"
    );
}

#[test]
fn a_root_works_as_people_type_it() {
    let machine = Machine::new();
    machine.toolkit("t");
    for typed in [
        "@/t/",
        " @/t \r",
        "\"@/t\"",
        "~/t",
        "t",
        "./t",
        "@/t/bin",
        "@/t/bin/nvcc",
        "@/t/include",
        "@/t/lib/",
    ] {
        let found = machine.find(X86, &[("CUDA_PATH", typed), ("HOME", "@"), ("PWD", "@")]);
        assert_eq!(found.map(|found| found.root), Ok(machine.path("t")), "{typed:?}");
    }
}

#[test]
fn headers_and_library_of_different_majors_are_refused() {
    let index = "\0cudaGetDeviceProperties_v2\0";
    let archive_12 = format!("!<arch>\n{:48}{:<10}`\n{index}", "/", index.len());
    for (version, library, contents, names) in [
        (13000, "libcudart.so.12", "", ["13.0", "CUDA 12"]),
        (13000, "libcudart_static.a", &archive_12, ["13.0", "CUDA 12"]),
        (12090, "libcudart_static.a", "", ["12.9", "CUDA 13"]),
        (11020, "libcudart.so.11.0", "", ["11.2", "11.8 or later"]),
    ] {
        let machine = Machine::new();
        machine.headers("t/include", version).file(&format!("t/lib/{library}"), contents);
        let error = machine.find(X86, &[("CUDA_PATH", "@/t")]).unwrap_err();
        assert!(names.iter().all(|name| error.contains(name)), "{error}");
    }
}

#[test]
fn a_newer_toolkit_is_used_and_stubs_never_are() {
    let machine = Machine::new();
    machine.headers("t/include", 15020).file("t/lib64/stubs/libcudart.so.15", "");
    assert!(machine.find(X86, &[("CUDA_PATH", "@/t")]).unwrap_err().contains("no cudart library"));
    let found =
        machine.file("t/lib64/libcudart.so.15", "").find(X86, &[("CUDA_PATH", "@/t")]).unwrap();
    assert_eq!((found.version, found.lib_dir), (15020, machine.path("t/lib64")));
}

#[test]
fn a_toolkit_that_cannot_compile_kernels_says_why() {
    let machine = Machine::new();
    let check = || machine.find(X86, &[("CUDA_PATH", "@/t")]).unwrap().check_nvcc(X86);
    machine.headers("t/include", 13000).file("t/lib/libcudart.so.13", "");
    assert!(check().unwrap_err().to_string().contains("has no bin/nvcc"));

    machine.file("t/bin/nvcc", "");
    assert!(check().is_ok());

    machine.headers("t/include", 11080).file("t/lib/libcudart.so.11.0", "");
    assert!(check().unwrap_err().to_string().contains("is too old to compile kernels"));
}
