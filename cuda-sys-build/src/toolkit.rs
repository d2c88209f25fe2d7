//! The toolkit, as `cuda-sys` describes it in its `links` metadata.

use std::env;
use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::system;

pub struct Toolkit {
    pub root: PathBuf,
    /// Its path, or why the toolkit cannot compile kernels.
    pub nvcc: Result<PathBuf>,
    /// Major and minor.
    pub version: (u32, u32),
    pub include: Vec<PathBuf>,
    pub lib_dir: PathBuf,
    /// The program loads `libcudart.so`, and has no copy of its own.
    pub is_runtime_shared: bool,
    /// A file with each name that `use cuda_sys::*` brings, one to a line.
    pub names: PathBuf,
}

impl Toolkit {
    pub fn from_metadata() -> Result<Self> {
        let read = |key: &str| env::var(format!("DEP_CUDART_{key}")).ok();
        system::warn(read("PRIVATE_WARNING").as_slice());
        let toolkit = || {
            let version: u32 = read("VERSION")?.parse().ok()?;
            Some(Self {
                root: read("ROOT")?.into(),
                nvcc: match read("NVCC_PROBLEM") {
                    Some(problem) => Err(Error::new(problem, read("NVCC_HELP")?)),
                    None => Ok(read("NVCC")?.into()),
                },
                version: (version / 1000, version % 1000 / 10),
                include: env::split_paths(&read("INCLUDE")?).collect(),
                lib_dir: read("LIB_DIR")?.into(),
                is_runtime_shared: read("PRIVATE_KIND")? == "shared",
                names: read("PRIVATE_NAMES")?.into(),
            })
        };
        toolkit().ok_or_else(|| {
            Error::new(
                "cargo describes the CUDA toolkit only to crates that depend on cuda-sys directly",
                "add cuda-sys to this crate's [dependencies] (not [build-dependencies]), from the same place as cuda-sys-build",
            )
        })
    }

    pub fn print_cfgs(&self) {
        let all: Vec<String> = cfgs(self.version).map(|(name, _)| name).collect();
        println!("cargo::rustc-check-cfg=cfg({})", all.join(", "));
        for (name, _) in cfgs(self.version).filter(|(_, holds)| *holds) {
            println!("cargo::rustc-cfg={name}");
        }
    }
}

/// Later versions are declared too, so that code for them raises no `unexpected_cfgs`.
fn cfgs(version: (u32, u32)) -> impl Iterator<Item = (String, bool)> {
    (11..=version.0 + 3).flat_map(move |major| {
        (0..=version.1.max(15))
            .map(move |minor| (format!("cuda_ge_{major}_{minor}"), (major, minor) <= version))
    })
}

#[test]
fn cfgs_are_cumulative() {
    let cfgs: std::collections::HashMap<_, _> = cfgs((13, 1)).collect();
    assert!(["11_8", "12_0", "12_9", "13_0", "13_1"].iter().all(|v| cfgs[&format!("cuda_ge_{v}")]));
    assert!(["13_2", "13_5", "14_0"].iter().all(|v| !cfgs[&format!("cuda_ge_{v}")]));
}
