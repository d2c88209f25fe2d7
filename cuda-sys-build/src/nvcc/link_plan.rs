//! What the user's flags would add to the program if nvcc linked it.

use std::path::Path;
use std::process::Command;

use nanoserde::{DeBin, SerBin};

use super::{INSTALL_COMPILER, Nvcc, plan};
use crate::error::Result;
use crate::toolkit::Toolkit;
use crate::{libraries, system};

/// nvcc links these into every program, and cuda-sys has them linked already.
const ALWAYS: [&str; 6] = ["cudadevrt", "cudart_static", "cudart", "rt", "pthread", "dl"];

#[derive(Default, SerBin, DeBin)]
pub struct LinkPlan {
    /// Those of `-l`, and those that a flag such as `-fopenmp` stands for.
    pub libraries: Vec<String>,
    /// Those of `-L`, without the toolkit's.
    pub folders: Vec<String>,
    /// For the compiler that links: `-Xlinker` with its argument, `-Wl,…` and files.
    pub options: Vec<String>,
    /// `dlsym` and plug-ins are to find the program's symbols.
    pub exports_symbols: bool,
    /// The compiler's own objects that change arithmetic, as `-ffast-math` links one.
    pub start_up: Vec<String>,
    /// Flags for the kind of executable, which cargo decides.
    pub left_to_cargo: Vec<String>,
}

impl LinkPlan {
    pub fn new(nvcc: &Nvcc, compiler: &Path, toolkit: &Toolkit) -> Result<Self> {
        const PROGRAM: &str = "cuda_sys_program";
        let (mut plan, mut switches) = (Self::default(), Vec::new());
        let commands = plan::commands_on(PROGRAM, &nvcc.plan_link(PROGRAM)?.output)?;
        let mut words = commands.into_iter().next_back().into_iter().flatten().skip(1);
        while let Some(word) = words.next() {
            match word.as_str() {
                "-o" | "-x" => drop(words.next()),
                "-Xlinker" => plan.options.extend([word].into_iter().chain(words.next())),
                "-Wl,--start-group" | "-Wl,--end-group" => {}
                "-rdynamic" => plan.exports_symbols = true,
                "-static" | "-no-pie" | "-pg" => plan.left_to_cargo.push(word),
                _ => plan.add(word, &mut switches, toolkit),
            }
        }
        plan.add_implied(compiler, &switches)?;
        plan.libraries.retain(|name| !ALWAYS.contains(&name.as_str()));
        Ok(plan)
    }

    /// Sorts one word of the command that links. `switches` gets those that may imply a library.
    fn add(&mut self, word: String, switches: &mut Vec<String>, toolkit: &Toolkit) {
        if word.starts_with("-Wl,") || word.starts_with("-l:") {
            self.options.push(word);
        } else if let Some(name) = word.strip_prefix("-l") {
            self.libraries.push(name.to_owned());
        } else if let Some(folder) = word.strip_prefix("-L") {
            if !is_the_toolkits(Path::new(folder), &toolkit.root) {
                self.folders.push(folder.to_owned());
            }
        } else if is_linkable(&word) {
            self.options.extend(std::path::absolute(&word).map(|it| it.display().to_string()));
        } else if ["-f", "-m", "-p", "-O", "-s", "--"].iter().any(|start| word.starts_with(start)) {
            switches.push(word);
        }
    }

    /// The compiler says what it would link with and without the `switches`.
    fn add_implied(&mut self, compiler: &Path, switches: &[String]) -> Result<()> {
        let linked = |switches: &[String]| -> Result<Vec<String>> {
            let output = system::run(
                Command::new(compiler).args(switches).args(["-###", "-lc"]),
                INSTALL_COMPILER,
            )?;
            let log = String::from_utf8_lossy(&output.stderr);
            Ok(log
                .lines()
                .filter(|line| line.starts_with(' '))
                .flat_map(shlex::split)
                .flatten()
                .collect())
        };
        let bare = linked(&[])?;
        for word in linked(switches)?.into_iter().filter(|word| !bare.contains(word)) {
            match word.strip_prefix("-l") {
                Some(name) if !name.starts_with("gcc") => self.libraries.push(name.to_owned()),
                _ if word.ends_with("/crtfastmath.o") || word.contains("/crtprec") => {
                    self.start_up.push(word)
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// Being under the `root` is not enough, since Debian's toolkit has all of `/usr` as its root.
fn is_the_toolkits(folder: &Path, root: &Path) -> bool {
    let has_its_files = || {
        let parts = ["cudart", "cupti", "nvvm"];
        folder.ends_with("stubs")
            || parts.iter().any(|name| libraries::shared_object(folder, name).is_some())
    };
    // nvcc names a `lib64` that pip's toolkit lacks.
    folder.starts_with(root) && (!folder.exists() || has_its_files())
}

fn is_linkable(word: &str) -> bool {
    [".a", ".so", ".o"].iter().any(|ending| word.ends_with(ending)) && Path::new(word).is_file()
}

#[test]
fn a_users_folder_may_be_under_the_toolkits_root() {
    let root = std::env::temp_dir().join(format!("cuda-sys-root-{}", std::process::id()));
    for folder in ["lib/stubs", "local/lib"] {
        std::fs::create_dir_all(root.join(folder)).unwrap();
    }
    std::fs::write(root.join("lib/libcudart.so.13"), "").unwrap();
    let verdicts = ["lib", "lib/stubs", "lib64", "local/lib"]
        .map(|folder| is_the_toolkits(&root.join(folder), &root));
    std::fs::remove_dir_all(&root).unwrap();
    assert_eq!(verdicts, [true, true, true, false]);
}
