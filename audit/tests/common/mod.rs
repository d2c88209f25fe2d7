//! Runs `audit`, and checks what it prints.

use std::process::Command;

pub fn program() -> Command {
    Command::new(env!("CARGO_BIN_EXE_audit"))
}

/// The exit code and all that was printed.
pub fn outcome(command: &mut Command) -> (i32, String) {
    let output = command.output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned(),
    )
}

#[track_caller]
pub fn assert_prints((code, text): (i32, String), expected: i32, words: &[&str]) {
    assert!(
        code == expected && words.iter().all(|word| text.contains(word)),
        "exit {code}: {text}"
    );
}
