//! Brings format 1 up to today's types.
//!
//! That format has no lines of data, no calls to the driver, and no marks on a library's calls. To
//! compare it with a later trace, that one is narrowed to the same calls, and each old call takes
//! from its partner what format 1 could not say.

use std::fmt::Write;

use cuda_sys_trace_format::functions::Action;
use cuda_sys_trace_format::{Call, Data, Direction, Kind, Seen, Token, Unread, Value};

use super::block::Block;

pub const LACKS: &str = "format 1 lacks, which is asynchronous, managed and mapped results, calls to \
                         the driver, the names of device variables and the standard output";

/// The lines for one of format 1, if they are not the same. There, a copy's hash is its last argument.
pub fn upgrade(line: &str) -> Option<String> {
    let mut call = Call::parse(line)?;
    let mut hash = None;
    if let Some((arguments, digits)) = call.arguments?.rsplit_once(", hash=")
        && let Ok(number) = u64::from_str_radix(digits, 16)
    {
        (call.arguments, hash) = (Some(arguments), Some(number));
    }
    Some(format!("{call}\n{}\n", data(&call, hash)?))
}

/// What a call has moved. Only some copies have a hash, and the rest is unrecorded.
fn data<'a>(call: &Call<'a>, hash: Option<u64>) -> Option<Data<'a>> {
    let is_on_host = |value: Value| value.memory().is_some_and(Kind::is_on_host);
    let (unknown, unrecorded) = (Value::Memory(Kind::Unknown), Seen::Unread(Unread::Unrecorded));
    let may_write_host = match call.action()? {
        _ if call.has_failed() => false,
        Action::LaunchesGraph => true,
        Action::LaunchesKernel => call.tokens().filter_map(Token::value).any(is_on_host),
        Action::Copies => {
            let side = |names: &[&str]| call.argument(names).unwrap_or(unknown);
            let (to, from) = (side(&["dst", "dstPtr", "dsts"]), side(&["src", "srcPtr", "srcs"]));
            let size = call.argument(&["count"]).and_then(Value::unsigned).unwrap_or(0);
            let seen = hash.map_or(unrecorded, |hash| Seen::Read { hash, pointers: None });
            if is_on_host(to) && (to.memory() != Some(Kind::Managed) || !is_on_host(from)) {
                return Some(Data::new(Direction::Result, from, size, seen));
            }
            let is_input = is_on_host(from) || hash.is_some();
            return is_input.then(|| Data::new(Direction::Input, to, size, seen));
        }
        _ => false,
    };
    may_write_host.then(|| Data::new(Direction::Result, unknown, 0, unrecorded))
}

/// What format 1 would have for a later format's line, if that is not the same.
pub fn narrow(line: &str) -> Option<String> {
    let call = Call::parse(line)?;
    match call.function.starts_with("cuda") {
        true => Some(format!("{}\n", Call { library: None, ..call })),
        false => Some("\n".to_owned()),
    }
}

/// Gives an upgraded call those values and hashes of its partner that may be the same as its own.
pub fn align(old: &mut Block, new: &Block) {
    let (call, mut arguments) = (old.written_call(), String::new());
    let (mut others, mut name, mut is_kernels) = (new.written_call().tokens(), None, false);
    for token in call.tokens() {
        match (token, others.next()) {
            (Token::Value(own), Some(other @ Token::Value(value)))
                if name == Some("symbol") || may_be(own, value, is_kernels) =>
            {
                other.write(&mut arguments);
            }
            _ => token.write(&mut arguments),
        }
        name = token.name();
        is_kernels = name.map_or(is_kernels, |name| ["args", "kernelParams"].contains(&name));
    }
    let mut text =
        format!("{}\n", Call { arguments: call.arguments.and(Some(&arguments)), ..call });
    for line in old.notes() {
        let _ = writeln!(text, "{line}");
    }
    let (own, others) = (old.data().pop(), new.data());
    if let (Some(own), []) = (&own, &others[..]) {
        let _ =
            writeln!(text, "{}", Data { seen: Seen::Unread(Unread::Unrecorded), ..own.clone() });
    }
    for other in &others {
        let own = own.as_ref().filter(|own| own.direction == other.direction);
        let seen = aligned_hash(own.map(|own| &own.seen), &other.seen);
        let _ = writeln!(text, "{}", Data { seen, ..other.clone() });
    }
    old.text = text;
}

/// Format 1 knew fewer allocations, and did not look for addresses among a kernel's integers.
fn may_be(old: Value, new: Value, is_kernel_argument: bool) -> bool {
    match (old, new) {
        (Value::Memory(_), Value::Place(_) | Value::Bytes(_)) => true,
        (Value::Integer(number), Value::Place(_)) => is_kernel_argument && number >= 1 << 32,
        _ => false,
    }
}

/// Format 1 has only the hash in which pointers count as offsets.
fn aligned_hash<'a>(old: Option<&Seen<'a>>, new: &Seen<'a>) -> Seen<'a> {
    match (old, new) {
        (Some(Seen::Read { hash, .. }), Seen::Read { pointers: Some(pointers), .. })
            if *hash == pointers.offsets =>
        {
            new.clone()
        }
        (Some(old), _) => old.clone(),
        (None, _) => Seen::Unread(Unread::Unrecorded),
    }
}
