//! CMake's spelling of GPU architectures, as nvcc flags.

use crate::error::{Error, Result};

/// `source` says where `list` came from, for the error.
pub fn flags(list: &str, source: &str) -> Result<Vec<String>> {
    let lower = list.to_lowercase();
    let separators = |c: char| c.is_whitespace() || ";,\"'".contains(c);
    let entries: Vec<&str> = lower.split(separators).filter(|entry| !entry.is_empty()).collect();
    let refuse = |what: &str| {
        Error::new(
            format!("{source} is {list:?}, and {what:?} is no architecture for a list"),
            "give numbers such as `80;90a-real;120-virtual`, or just one of `all`, `all-major`, `native` and `OFF`",
        )
    };
    match entries[..] {
        [] => return Err(refuse("")),
        ["off"] => return Ok(Vec::new()),
        [set @ ("all" | "all-major" | "native")] => return Ok(vec![format!("-arch={set}")]),
        _ => {}
    }

    let mut flags = Vec::new();
    for entry in entries {
        let number = number(entry).ok_or_else(|| refuse(entry))?;
        for (code, unless) in [("sm", "-virtual"), ("compute", "-real")] {
            if !entry.ends_with(unless) {
                flags.push(format!("-gencode=arch=compute_{number},code={code}_{number}"));
            }
        }
    }
    Ok(flags)
}

/// The `90a` of `sm_9.0a-real`.
fn number(entry: &str) -> Option<String> {
    let bare = entry.strip_suffix("-real").or(entry.strip_suffix("-virtual")).unwrap_or(entry);
    let bare = bare.strip_prefix("sm_").or(bare.strip_prefix("sm")).unwrap_or(bare);
    let digits = bare.strip_suffix(['a', 'f']).unwrap_or(bare);
    let (major, minor) = digits.split_at_checked(digits.len().checked_sub(1)?)?;
    let major = major.strip_suffix('.').unwrap_or(major);
    let is_number = major.chars().chain(minor.chars()).all(|c| c.is_ascii_digit());
    (is_number && (1..=2).contains(&major.len())).then(|| bare.replace('.', ""))
}

/// For `-dlto`, with which nvcc refuses `-gencode` flags that ask for machine code.
pub fn for_link_time_optimisation(flags: &[String]) -> Vec<String> {
    let intermediate =
        |flag: &String| flag.replace("code=sm_", "code=lto_").replace("code=compute_", "code=lto_");
    let mut flags: Vec<String> = flags.iter().map(intermediate).collect();
    flags.dedup();
    flags
}

/// The GPU that one of nvcc's steps is for, as the `75` of `sm_75`. The last step, which compiles
/// the host's code, has a `__CUDA_ARCH__` too.
pub fn of_step(command: &str) -> Option<String> {
    let after = |start: &str| command.split_once(start)?.1.split([' ', '"']).next();
    let preprocessed = if command.contains(" -E ") { after("-D__CUDA_ARCH__=") } else { None };
    let number = ["-arch compute_", "-arch=sm_", "-arch=compute_"].into_iter().find_map(after);
    number.or(preprocessed.and_then(|version| version.strip_suffix('0'))).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::flags;

    #[test]
    fn a_plain_number_gives_machine_code_and_ptx() {
        assert_eq!(
            flags("80;90a-real;120-virtual", "").unwrap(),
            [
                "-gencode=arch=compute_80,code=sm_80",
                "-gencode=arch=compute_80,code=compute_80",
                "-gencode=arch=compute_90a,code=sm_90a",
                "-gencode=arch=compute_120,code=compute_120",
            ]
        );
        assert_eq!(flags("Native", "").unwrap(), ["-arch=native"]);
        assert!(flags("OFF", "").unwrap().is_empty());
    }

    #[test]
    fn lists_work_as_people_type_them() {
        for typed in ["86,100", " 86 100 ", "8.6;10.0;", "sm_86;SM_100", "\"86;100\""] {
            assert_eq!(flags(typed, "").unwrap(), flags("86;100", "").unwrap(), "{typed}");
        }
    }

    #[test]
    fn anything_else_is_refused_by_name() {
        for bad in ["hopper", "8", "90-fake", "all;90", "90;$(id)", ";"] {
            let error = format!("{:?}", flags(bad, "CUDAARCHS").unwrap_err());
            assert!(error.contains("CUDAARCHS") && error.contains(bad), "{error}");
        }
    }
}
