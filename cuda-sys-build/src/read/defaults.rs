//! A record's `Default`.

use clang_sys::*;

use super::records::{Traits, written};
use super::tags::Tag;
use super::{Reader, is_device_only};
use crate::model::{Form, Kind, Mark, Reason};

impl<'u> Reader<'u> {
    /// `Default` is C++'s `T()`, or all zeros where C++ has no such thing.
    pub(super) fn default_value(
        &mut self,
        tag: &Tag<'u>,
        key: &str,
        is_trivial: bool,
        traits: Traits,
    ) {
        let mut item = self.item(Kind::Default, key, &format!("{}()", tag.label), tag.cursor);
        item.owner = tag.key.clone();
        let (cpp, is_named) = (&tag.cpp, tag.offset.is_none());
        let on_device = written(tag.cursor).into_iter().any(|member| {
            member.kind() == CXCursor_Constructor
                && member.is_default_constructor()
                && is_device_only(member)
        });
        let refuse = |cause: &str| {
            Err(Reason::new(cause, "have a C++ function make the value, or use `std::mem::zeroed`"))
        };
        let zeroed = "::core::mem::zeroed()".to_owned();
        let body = if is_trivial {
            if is_named {
                let code = format!("__is_trivial({cpp}) || __is_trivially_constructible({cpp})");
                item.check(tag.form(), "that it has no member initialisers", code);
            }
            Ok(zeroed)
        } else if !traits.is_movable {
            refuse("it holds a library's object that may not survive being moved")
        } else if on_device {
            refuse("its constructor runs only on the device")
        } else if !is_named || tag.is_private {
            refuse("C++ outside its class cannot construct it")
        } else if self.probes.holds(&format!("__is_constructible({cpp})")) {
            let symbol = self.symbol(key);
            let call = format!("CUDA_SYS_CALL_({:?}, ::new (cuda_sys_0) {cpp}())", item.label);
            item.check(
                Form::Code,
                "that the host can construct it",
                format!("extern \"C\" void {symbol}(void *cuda_sys_0) {{ {call} }}"),
            );
            Ok(format!(
                "unsafe extern \"C\" {{ #[link_name = \"{}\"] fn __construct(_: *mut u8); }} \
                 let mut __value = ::core::mem::MaybeUninit::<Self>::zeroed(); \
                 __construct(__value.as_mut_ptr().cast()); __value.assume_init()",
                Mark::Symbol(&symbol)
            ))
        } else {
            Ok(zeroed)
        };
        let outcome = body.map(|body| {
            item.rust = format!(
                "impl ::core::default::Default for {} {{ #[inline] fn default() -> Self {{ unsafe {{ {body} }} }} }}",
                Mark::Name(&tag.key)
            );
        });
        self.add(item, outcome);
    }
}
