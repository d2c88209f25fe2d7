//! Finds and changes flags in a list of nvcc's arguments.

use crate::error::{Error, Result};

/// With one of these, nvcc writes something else than an object file.
const OTHER_OUTPUTS: [&str; 8] =
    ["ptx", "cubin", "fatbin", "cuda", "optix-ir", "ltoir", "E", "preprocess"];

/// The value of the last of these options, in either of nvcc's two spellings.
pub fn option<'a>(flags: &'a [String], names: &[&str]) -> Option<&'a str> {
    flags.iter().enumerate().rev().find_map(|(index, flag)| match flag.split_once('=') {
        Some((name, value)) => names.contains(&name).then_some(value),
        None => {
            names.contains(&flag.as_str()).then(|| flags.get(index + 1).map_or("", String::as_str))
        }
    })
}

/// Without these options and their values.
pub fn without(flags: &[String], names: &[&str]) -> Vec<String> {
    let (mut kept, mut flags) = (Vec::new(), flags.iter());
    while let Some(flag) = flags.next() {
        if names.contains(&flag.as_str()) {
            flags.next();
        } else if !flag.split_once('=').is_some_and(|(name, _)| names.contains(&name)) {
            kept.push(flag.clone());
        }
    }
    kept
}

pub fn check_outputs(flags: &[String]) -> Result<()> {
    let own = without(flags, &["-Xcompiler", "-Xlinker", "-Xptxas"]);
    let is_output = |flag: &&String| {
        flag.starts_with('-') && OTHER_OUTPUTS.contains(&flag.trim_start_matches('-'))
    };
    match own.iter().find(is_output) {
        Some(flag) => Err(Error::new(
            format!("a `Build` makes a library, and no such output as `{flag}` asks for"),
            "remove the flag; to have that output too, run nvcc for it from build.rs",
        )),
        None => Ok(()),
    }
}

/// `-x cu` would have nvcc compile the objects. What was compiled for `lto_90` is linked for `sm_90`,
/// or else the link would make no code.
pub fn for_device_link(flags: &[String]) -> Vec<String> {
    let mut kept = without(flags, &["-x", "--x"]);
    let mut is_lto = false;
    for flag in &mut kept {
        let is_architecture =
            flag.contains("code=") || flag.contains("arch") || flag.starts_with("lto_");
        if is_architecture && flag.contains("lto_") {
            *flag = flag.replace("lto_", "sm_");
            is_lto = true;
        }
    }
    if is_lto {
        kept.push("-dlto".to_owned());
    }
    kept
}
