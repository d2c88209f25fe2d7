//! The set-up scripts, in a scratch checkout, with stand-ins for the installers and `nvidia-smi`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// For pip and micromamba: notes the install, fills the folder, and exits with `STATUS`.
const INSTALLER: &str = r#"
while [ "$1" != --target ] && [ "$1" != --prefix ]; do [ $# -gt 0 ] || exit 0; shift; done
mkdir -p "$2/cuda_toolkit-0.dist-info" && touch "$2/cuda_toolkit-0.dist-info/METADATA"
touch "$2/status${STATUS:-0}" && shift 2 && echo "$*" >>"${0%/*}/../installs"
exit "${STATUS:-0}""#;

const NVIDIA_SMI: &str = r#"
[ -n "$DRIVER" ] || { echo "NVIDIA-SMI has failed"; exit 9; }
for card in $CARDS; do case $1 in *driver_version) echo $DRIVER ;; *) echo $card ;; esac; done"#;

const COMPILER: &str = r#"echo "$GLIBC $GCC __clang_major__""#;

/// Its `bin` is the whole `PATH`, so that this machine's CUDA and conda stay out of it.
fn checkout(name: &str) -> PathBuf {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let _ = fs::remove_dir_all(&root);
    fs::create_dir_all(root.join("bin")).unwrap();
    // Written by a child: a file that this process has open for writing cannot be executed.
    let set_up = r#"cp -r "$0/../scripts" . && cd bin &&
        sed -i "s|has_toolkit ''|has_toolkit /no/system|" ../scripts/with-cuda &&
        for tool in bash sh env cat cp dirname flock ls mkdir mv readlink rm sed sort touch uname; do
            ln -s "$(command -v $tool)"
        done &&
        while [ $# -gt 0 ]; do printf '#!/bin/sh\n%s\n' "$2" >"$1" && chmod +x "$1" && shift 2; done"#;
    let status = Command::new("sh")
        .current_dir(&root)
        .args(["-c", set_up, env!("CARGO_MANIFEST_DIR"), "python3", INSTALLER])
        .args(["micromamba", INSTALLER, "nvidia-smi", NVIDIA_SMI, "g++", COMPILER])
        .status();
    assert!(status.unwrap().success());
    root
}

fn bash(root: &Path, command: &str) -> Output {
    Command::new(root.join("bin/bash"))
        .current_dir(root)
        .env_clear()
        .envs([("LIBCLANG_PATH", "/mine"), ("GLIBC", "36"), ("GCC", "12")])
        .env("PATH", root.join("bin"))
        .args(["-c", command])
        .output()
        .unwrap()
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

#[test]
fn an_interrupted_install_is_redone_and_a_whole_one_is_not() {
    let root = checkout("interrupted install");
    let failed = bash(&root, "STATUS=1 scripts/toolkit default");
    assert!(!failed.status.success() && text(&failed.stderr).contains("help:"));
    assert!(!root.join(".cuda/default").exists());

    assert!(bash(&root, "scripts/toolkit default && scripts/toolkit default").status.success());
    assert_eq!(bash(&root, "cd .cuda/default && ls status*").stdout, b"status0\n");
    assert_eq!(fs::read_to_string(root.join("installs")).unwrap().lines().count(), 2);
}

#[test]
fn a_library_is_added_to_the_chosen_toolkit_once() {
    let root = checkout("libraries");
    let add = "scripts/with-cuda sh -c : && scripts/toolkit chosen cublasLt && scripts/toolkit chosen cublas";
    assert!(
        bash(&root, &format!("export GLIBC=43; {add}; export DRIVER=550.1 CARDS=8.0; {add}"))
            .status
            .success()
    );
    let installs = fs::read_to_string(root.join("installs")).unwrap();
    let added: Vec<&str> = installs.lines().skip(1).step_by(2).collect();
    assert_eq!(added, ["cuda-toolkit[cublas]==13.5.0", "libcublas-dev cuda-version=12.9"]);
    assert_eq!(bash(&root, "scripts/toolkit default cudann").status.code(), Some(2));
    assert_eq!(bash(&root, "scripts/toolkit 12.9 cudnn").status.code(), Some(2));
}

/// Makes small wheels that need each other as NVIDIA's do, and has the real pip see only those.
/// Each has a file with its version in it, and one with its version in its name.
const WHEELS: &str = r#"
export PIP_NO_INDEX=1 PIP_FIND_LINKS=wheels
wheel() {
    name=$(echo $1 | tr - _) && info=$name-$2.dist-info && mkdir -p wheels made/$info made/nvidia && cd made
    printf 'Metadata-Version: 2.1\nName: %s\nVersion: %s\n%b\n' "$@" >$info/METADATA
    printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\n' >$info/WHEEL
    echo $2 | tee nvidia/$1 >nvidia/$1.$2 && printf '%s,,\n' nvidia/* >$info/RECORD
    "$python" -S -m zipfile -c ../wheels/$name-$2-py3-none-any.whl * && cd .. && rm -r made
}
python=$(python3 -c 'import sys; print(sys.executable)')
for version in 13.1 13.2 13.9; do wheel nvidia-nvjitlink $version ''; done
for version in 13.1 13.9; do wheel nvidia-cublas $version ''; done
wheel nvidia-cusolver 12.0 'Requires-Dist: nvidia-cublas\nRequires-Dist: nvidia-nvjitlink'
wheel cuda-toolkit 13.0.2 'Provides-Extra: cusolver
Requires-Dist: nvidia-cusolver==12.0.*; extra == "cusolver"
Requires-Dist: nvidia-cublas==13.1.*; extra == "cublas"
Requires-Dist: nvidia-nvjitlink<14,>=13.2; extra == "nvjitlink"'
parts() { (cd .cuda/default && echo $(ls -d nvidia_*) $(ls nvidia) $(cat nvidia/nvidia-cublas)); }"#;

#[test]
fn what_a_library_needs_has_the_toolkits_version_and_a_mixed_toolkit_is_mended() {
    let steps = r#"
        scripts/toolkit default cusolver >&2 && parts
        "$python" -m pip install -q --target later nvidia-cublas && cp -a later/. .cuda/default
        mv wheels away && scripts/toolkit default >&2 && cat .cuda/default/nvidia/nvidia-cublas
        mv away wheels && scripts/toolkit default >&2 && parts"#;
    let mut sh = Command::new("sh");
    let ran = sh.current_dir(checkout("pinned wheels")).args(["-ec", &(WHEELS.to_owned() + steps)]);
    let ran = ran.output().unwrap();
    let pinned = "nvidia_cublas-13.1.dist-info nvidia_cusolver-12.0.dist-info nvidia_nvjitlink-13.2.dist-info \
        cuda-toolkit cuda-toolkit.13.0.2 nvidia-cublas nvidia-cublas.13.1 nvidia-cusolver nvidia-cusolver.12.0 \
        nvidia-nvjitlink nvidia-nvjitlink.13.2 13.1";
    assert_eq!(text(&ran.stdout), format!("{pinned}\n13.9\n{pinned}\n"), "{}", text(&ran.stderr));
    assert!(text(&ran.stderr).contains("parts of another toolkit: nvidia_cublas-13.9\n"));
}

#[test]
fn with_nothing_missing_the_command_just_runs() {
    let root = checkout("own toolkit");
    let ran = bash(
        &root,
        r#"CUDA_PATH=/mine CXX=mine scripts/with-cuda sh -c 'echo "$0"; exit 7' 'a $b'"#,
    );
    assert_eq!((ran.status.code(), text(&ran.stdout), text(&ran.stderr)), (Some(7), "a $b\n", ""));
    assert!(!root.join(".cuda").exists());
}

#[test]
fn the_toolkit_suits_the_machine() {
    let root = checkout("choice");
    for (machine, expected) in [
        ("", "default"),
        ("DRIVER=580.65.06 CARDS=7.5 GLIBC=41 GCC=15", "default"),
        ("DRIVER=590.48 CARDS=12.0 GLIBC=42", "13.5"),
        ("GCC=16", "13.5"),
        ("DRIVER=575.57.08 CARDS=8.9", "12.9"),
        ("DRIVER=580.65.06 CARDS='12.0 6.1' GLIBC=40 GCC=14", "12.9"),
        ("DRIVER=580.65.06 CARDS=6.1 GLIBC=41", "12.9-gcc"),
        ("DRIVER=535.104 CARDS=8.6 GCC=15", "12.9-gcc"),
    ] {
        let ran = bash(&root, &format!("{machine} scripts/with-cuda cat .cuda/chosen"));
        assert_eq!(text(&ran.stdout).trim(), expected, "{machine}: {ran:?}");
        assert!(root.join(".cuda").join(expected).is_dir());
    }
    let installs = fs::read_to_string(root.join("installs")).unwrap();
    assert_eq!(installs.lines().count(), 4);
    assert!(installs.lines().all(|line| line.contains("nvtx") && line.contains("profiler")));
}

#[test]
fn where_no_toolkit_would_work_nothing_is_downloaded() {
    let root = checkout("refusals");
    for (machine, words) in [
        ("DRIVER=470.256.02 CARDS=8.0", ["470.256", "update the driver"]),
        ("DRIVER=535.104 CARDS=3.7", ["3.7", "newer card"]),
        ("GCC=17", ["version 17", "CXX"]),
        ("DRIVER=550.54 CARDS=8.0 GLIBC=43 CXX=g++", ["glibc 2.43", "unset CXX"]),
        ("CXX=absent", ["absent", "correct CXX"]),
        ("rm bin/micromamba; DRIVER=550.54 CARDS=8.0", ["550.54", "install micromamba or conda"]),
        ("DRIVER=580.65 CARDS=6.1", ["6.1", "install micromamba or conda"]),
    ] {
        let ran = bash(&root, &format!("{machine} scripts/with-cuda echo ran"));
        let is_explained = words.iter().all(|word| text(&ran.stderr).contains(word));
        assert!(ran.status.code() == Some(1) && ran.stdout.is_empty() && is_explained, "{ran:?}");
        assert!(!root.join("installs").exists());
    }
}

#[test]
fn a_crate_elsewhere_is_told_where_the_toolkit_is() {
    let root = checkout("elsewhere");
    let ran = bash(&root, r#"cd bin && ../scripts/with-cuda sh -c 'echo "$CUDA_PATH"'"#);
    assert_eq!(
        Path::new(text(&ran.stdout).trim()),
        root.canonicalize().unwrap().join(".cuda/default")
    );
}

#[test]
fn cargo_in_the_checkout_sees_the_variables_that_plain_cargo_does() {
    let root = checkout("same variables");
    let cargo = r#"printf '#!/bin/sh\necho "$PATH|$CUDA_PATH|$CUDA_HOME|$LD_RUN_PATH"' >bin/cargo"#;
    let set_up = format!("{cargo} && /bin/chmod +x bin/cargo");
    let runs = "cargo && scripts/with-cuda cargo && echo 'scripts/with-cuda cargo' | scripts/with-cuda bash";
    let ran = bash(&root, &format!("{set_up} && {runs}"));
    let seen = Vec::from_iter(text(&ran.stdout).lines());
    assert_eq!(seen, [seen[0]; 3], "{ran:?}");
}
