//! The set-up scripts, copied to a scratch checkout and given a stand-in for pip.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// Notes each install, fills the target folder, and exits with `PIP_STATUS`.
const PYTHON: &str = r#"#!/bin/sh
while [ "$1" != --target ]; do shift || exit 0; done
mkdir -p "$2" && touch "$2/status$PIP_STATUS" && echo install >>installs
exit "$PIP_STATUS"
"#;

fn checkout(name: &str) -> PathBuf {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let _ = fs::remove_dir_all(&root);
    fs::create_dir_all(root.join("scripts")).unwrap();
    for (name, text) in [
        ("scripts/toolkit", include_str!("../../scripts/toolkit")),
        ("scripts/with-cuda", include_str!("../../scripts/with-cuda")),
        ("python3", PYTHON),
    ] {
        // Written by a child: a file that this process has open for writing cannot be executed.
        let write = r#"printf %s "$1" >"$0" && chmod +x "$0""#;
        assert!(
            Command::new("sh")
                .args(["-c", write])
                .arg(root.join(name))
                .arg(text)
                .status()
                .unwrap()
                .success()
        );
    }
    root
}

fn bash(root: &Path, command: &str) -> Output {
    Command::new("bash")
        .current_dir(root)
        .args(["-c", &format!("PATH=$PWD:$PATH; {command}")])
        .output()
        .unwrap()
}

#[test]
fn an_interrupted_install_is_redone_and_a_whole_one_is_not() {
    let root = checkout("interrupted install");
    let failed = bash(&root, "PIP_STATUS=1 scripts/toolkit default");
    assert!(!failed.status.success() && String::from_utf8_lossy(&failed.stderr).contains("help:"));
    assert!(!root.join(".cuda/default").exists());

    assert!(
        bash(&root, "export PIP_STATUS=0; scripts/toolkit default && scripts/toolkit default")
            .status
            .success()
    );
    assert_eq!(
        bash(&root, "ls .cuda/default; cat installs").stdout,
        b"status0\ninstall\ninstall\n"
    );
}

#[test]
fn with_nothing_missing_the_command_just_runs() {
    let root = checkout("own toolkit");
    let ran = bash(
        &root,
        r#"CUDA_PATH=/mine LIBCLANG_PATH=/mine CXX=mine scripts/with-cuda sh -c 'echo "$0"; exit 7' 'a $b'"#,
    );
    assert_eq!(
        (ran.status.code(), &ran.stdout[..], &ran.stderr[..]),
        (Some(7), &b"a $b\n"[..], &b""[..])
    );
    assert!(!root.join(".cuda").exists());
}
