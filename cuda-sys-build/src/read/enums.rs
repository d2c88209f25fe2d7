//! Enums, as newtypes over their integer: C++ lets one hold values that have no enumerator.

use clang_sys::*;

use super::clang::Number;
use super::constants::{cpp_number, rust_number};
use super::tags::Tag;
use super::{Outcome, Reader, names, types};
use crate::model::{Item, Kind, Mark};
use crate::system::digest;

impl<'u> Reader<'u> {
    pub(super) fn enumeration(&mut self, tag: &Tag<'u>) {
        if !self.has(&tag.key, false) {
            let mut item = self.item(Kind::Enum, &tag.key, &tag.label, tag.cursor);
            item.name = tag.name.clone();
            let outcome = self.fill_enumeration(tag, &mut item);
            self.add(item, outcome);
        }
    }

    fn fill_enumeration(&mut self, tag: &Tag<'u>, item: &mut Item) -> Outcome<()> {
        let integer = tag.cursor.integer_type();
        let (Some((_, cpp, is_signed)), Some(size @ ..=8)) =
            (types::scalar(integer.canonical().kind()), integer.size())
        else {
            return Err(self.unreadable(tag.cursor));
        };
        let mut rust = self.translate(integer, None)?.rust;
        tag.check_extent(item, size, size);
        let code = format!("::cuda_sys::_Same<__underlying_type({}), {cpp}>::_Value", tag.cpp);
        item.check(tag.form(), format!("that its integer type is `{cpp}`"), code);

        let cursor = tag.cursor.definition().unwrap_or(tag.cursor);
        let mut values = Vec::new();
        for constant in cursor.children_of(&[CXCursor_EnumConstantDecl]) {
            let value: i128 = if is_signed {
                constant.signed_value().into()
            } else {
                constant.unsigned_value().into()
            };
            let name = constant.name();
            let code = format!(
                "({cpp}){}::{name} == ({cpp}){}",
                tag.scope,
                cpp_number(Number::Integer(value))
            );
            item.check(tag.form(), format!("that `{name}` is {value}"), code);
            values.push((constant, value));
        }
        item.is_weak = values.is_empty();
        item.identity = if item.is_weak { String::new() } else { digest(&item.checks) };

        let name = Mark::Name(&tag.key).to_string();
        let (is_unnamed, scope) = (cursor.is_unnamed(), names::scope(cursor));
        let is_newtype = !is_unnamed || self.request.like_bindgen() && !scope.is_empty();
        // Where C++ uses such a constant, it is promoted to `int`.
        let is_small = values.iter().all(|(_, value)| i32::try_from(*value).is_ok());
        if is_unnamed
            && !self.request.like_bindgen()
            && size == 4
            && is_small
            && cursor.tokens().get(1).is_none_or(|token| token != ":")
        {
            rust = "i32".to_owned();
        }
        let literal = |value: i128| {
            let number = rust_number(Number::Integer(value), &rust);
            if is_newtype { format!("{name}({number})") } else { number }
        };
        item.rust =
            if is_newtype { newtype(&name, &rust) } else { format!("pub type {name} = {rust};") };

        if self.request.is_library() && !is_unnamed {
            let names: Vec<(String, i128)> =
                values.iter().map(|(constant, value)| (constant.name(), *value)).collect();
            item.rust = like_the_runtimes(&item.rust, &name, &names);
        }

        let mut taken: Vec<String> = Vec::new();
        for (constant, value) in values {
            if !is_unnamed {
                let mut identifier = names::identifier(&constant.name());
                while taken.contains(&identifier) {
                    identifier.push('_');
                }
                item.rust += &format!(
                    " impl {name} {{ pub const {identifier}: Self = {}; }}",
                    literal(value)
                );
                taken.push(identifier);
                if !self.request.is_library() {
                    continue;
                }
            }
            let outer =
                if names::is_spellable(&scope) { scope.clone() } else { format!("{}::", tag.name) };
            let label = outer + &constant.name();
            let key = format!("constant {label}");
            let mut global = self.item(Kind::Value, &key, &label, constant);
            let is_in_class =
                cursor.parent().is_some_and(|parent| names::RECORDS.contains(&parent.kind()));
            if self.request.like_bindgen() && !is_in_class {
                global.name = names::identifier(&constant.name());
            }
            global.rust = format!("pub const {}: {name} = {};", Mark::Name(&key), literal(value));
            (global.owner, global.identity) = (tag.key.clone(), value.to_string());
            self.add(global, Ok(()));
        }
        Ok(())
    }
}

/// A library's enum prints its names, and one whose 0 means success is a status.
fn like_the_runtimes(newtype: &str, name: &str, values: &[(String, i128)]) -> String {
    let list: String =
        values.iter().map(|(name, value)| format!("({value}, {name:?}), ")).collect();
    let mut rust = newtype.replace("derive(Debug,", "derive(Default,")
        + &format!(
            " impl ::core::fmt::Debug for {name} {{ fn fmt(&self, __f: &mut ::core::fmt::Formatter) -> ::core::fmt::Result {{ \
             ::cuda_sys::__private::name_or_number(self.0.into(), &[{list}], __f) }} }}"
        );
    if values.iter().any(|(name, value)| *value == 0 && name.to_lowercase().ends_with("success")) {
        rust = format!(
            "#[must_use] {rust} impl ::core::error::Error for {name} {{}} \
             impl ::core::fmt::Display for {name} {{ fn fmt(&self, __f: &mut ::core::fmt::Formatter) -> ::core::fmt::Result {{ ::core::fmt::Debug::fmt(self, __f) }} }} \
             impl ::cuda_sys::__private::Code for {name} {{ fn code(self) -> i64 {{ self.0 as i64 }} }}"
        );
    }
    rust
}

fn newtype(name: &str, integer: &str) -> String {
    let mut rust = format!(
        "#[repr(transparent)] #[derive(Debug, Clone, Copy, Hash, PartialEq, Eq)] pub struct {name}(pub {integer});"
    );
    for (operation, method, sign) in [("BitOr", "bitor", '|'), ("BitAnd", "bitand", '&')] {
        rust += &format!(
            " impl ::core::ops::{operation} for {name} {{ type Output = Self; #[inline] fn {method}(self, __other: Self) -> Self {{ Self(self.0 {sign} __other.0) }} }} \
             impl ::core::ops::{operation}Assign for {name} {{ #[inline] fn {method}_assign(&mut self, __other: Self) {{ self.0 {sign}= __other.0 }} }}"
        );
    }
    rust
}
