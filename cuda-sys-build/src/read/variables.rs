//! Variables, and what `CUDA_SYS_KERNEL` and `CUDA_SYS_VARIABLE` export.

use clang_sys::*;

use super::clang::Cursor;
use super::tags::Hint;
use super::{Outcome, Reader, constants, has_specifier, names, types};
use crate::error::Error;
use crate::model::{Form, Item, Kind, Mark, Rank, Reason};

const ADDRESS: &str = "#[doc = \"The variable's address. That of a `__device__` or `__constant__` \
    one is only for the `cuda*Symbol*` functions, and that of a `__managed__` one is null if CUDA cannot start.\"]";

impl<'u> Reader<'u> {
    pub(super) fn variable(&mut self, declared: Cursor<'u>, is_listed: bool) {
        let label = names::qualified(declared);
        let key = format!("variable {label}");
        let is_external = declared.linkage() == CXLinkage_External;
        if !is_listed
            && (!is_external || self.request.headers.is_empty() || declared.mangled() != label)
            || label.contains('<')
        {
            return;
        }
        if self
            .index
            .get(&key)
            .is_some_and(|&index| self.reading.items[index].is_wanted || !is_listed)
        {
            return;
        }
        let cursor = declared.definition().unwrap_or(declared);
        let mut item = self.item(Kind::Value, &key, &label, declared);
        item.is_wanted = is_listed;
        // Only a declaration has the initialiser of a constant in a class.
        let outcome = self.fill_variable(&mut item, [declared, cursor]);
        self.replace(item, outcome);
    }

    fn fill_variable(
        &mut self,
        item: &mut Item,
        [declared, cursor]: [Cursor<'u>; 2],
    ) -> Outcome<()> {
        if cursor.is_invalid() {
            return Err(self.unreadable(cursor));
        }
        let (cpp, ty) = (format!("::{}", item.label), cursor.ty());
        let is_constant = types::is_const(ty) && !ty.canonical().is_volatile();
        let on_device =
            ["device", "constant", "managed"].iter().any(|name| has_specifier(cursor, name));
        if is_constant
            && let Some(number) = constants::number(declared).or_else(|| constants::number(cursor))
        {
            return self.constant(item, &cpp, ty, number, None);
        }
        // Under `header`, a `const char *` has always been its first text.
        let is_text =
            is_constant || self.request.like_bindgen() && ty.canonical().pointee().is_const();
        let text = constants::string(cursor).filter(|bytes| {
            is_text
                && !on_device
                && !bytes.contains(&0)
                && ty.canonical().length().is_none_or(|length| length == bytes.len() as u64 + 1)
        });
        if let Some(bytes) = text {
            let tokens = cursor.tokens();
            let literal = tokens
                .rsplit(|token| token == "=")
                .next()
                .filter(|rest| rest.iter().all(|token| token.starts_with('"')));
            match literal {
                _ if is_constant => self.string_constant(item, &cpp, &bytes, false),
                Some(literal) => self.string_constant(item, &literal.join(" "), &bytes, true),
                None => {}
            }
            if !item.rust.is_empty() {
                return Ok(());
            }
        }

        item.rank = if self.request.like_bindgen() { Rank::IfFree } else { Rank::Plain };
        if has_specifier(cursor, "shared") {
            return Err(Reason::new(
                "it is in `__shared__` memory, which the host cannot reach",
                "use it from a kernel",
            ));
        }
        let hint = Hint::new(&format!("decltype(({cpp}))"), &item.name, &item.key);
        let translated = self.translate_target(ty, Some(&hint))?;
        let claim = format!("that its type is `{}`", names::unqualified(ty));
        item.check(
            types::form_for(ty),
            claim,
            format!(
                "::cuda_sys::_Same<decltype(({cpp})), ::cuda_sys::_Id<{}> &>::_Value",
                translated.cpp
            ),
        );

        item.is_weak = declared.definition().is_none();
        let is_shared =
            cursor.linkage() == CXLinkage_External && (!on_device || self.request.is_relocatable);
        if item.is_weak && !is_shared && on_device {
            return Err(Reason::new(
                "it is only declared, and without relocatable device code each file has its own device variables",
                "give the file that defines it to `source`, or use `relocatable_device_code(true)`",
            ));
        }
        item.is_per_file = !is_shared && (!is_constant || on_device);
        if is_shared {
            item.symbol = cursor.mangled();
        }
        if ty.canonical().kind() != CXType_IncompleteArray {
            item.identity = translated.cpp + if is_shared { "" } else { &item.place };
        }
        let pointer = if types::is_reference(ty) {
            translated.rust
        } else {
            types::pointer_to(ty, &translated.rust)
        };
        let symbol = self.symbol(&item.key);
        if item.is_wanted {
            let code =
                format!("extern \"C\" void *{symbol}() {{ return ::cuda_sys::_Address({cpp}); }}");
            item.check(Form::Code, "that the host can take its address", code);
        }
        item.rust = accessor(&item.key, &symbol, &pointer);
        Ok(())
    }

    /// `cursor` is one of the declarations that the two macros expand to.
    pub(super) fn export(&mut self, cursor: Cursor<'u>) {
        let alias = cursor.name();
        let (is_kernel, name) = match (
            alias.strip_prefix("cuda_sys_kernel_"),
            alias.strip_prefix("cuda_sys_variable_"),
        ) {
            (Some(name), _) => (true, name),
            (_, Some(name)) => (false, name),
            _ => return,
        };
        let mut item = self.item(Kind::Value, &format!("export {name}"), name, cursor);
        (item.is_wanted, item.is_per_file, item.rank) = (true, true, Rank::Export);
        item.name = name.to_owned();

        let ty = cursor.aliased().canonical();
        let is_function = ty.pointee().kind() == CXType_FunctionProto;
        let is_keyword = names::is_keyword(name);
        if is_keyword || ty.kind() == CXType_Pointer && is_function != is_kernel {
            let why = if is_keyword {
                "the name must not be a Rust keyword"
            } else {
                "that is not what this macro takes"
            };
            self.reading.mistake = Some(Error::new(
                format!("{}: cannot export `{name}`, of type `{}`", item.place, ty.spelling()),
                format!("{why}; kernels need CUDA_SYS_KERNEL, and variables CUDA_SYS_VARIABLE"),
            ));
        }
        let outcome = self.fill_export(&mut item, cursor, is_kernel);
        self.add(item, outcome);
    }

    fn fill_export(&mut self, item: &mut Item, cursor: Cursor<'u>, is_kernel: bool) -> Outcome<()> {
        let ty = cursor.aliased().canonical();
        if cursor.is_invalid() || ty.kind() != CXType_Pointer {
            return Err(self.unreadable(cursor));
        }
        let (alias, symbol) =
            (format!("::{}", names::qualified(cursor)), format!("cuda_sys_address_{}", item.label));
        let translated = self.translate(ty, Some(&Hint::new(&alias, &item.name, &item.key)))?;
        let claim = format!("that its type is `{}`", ty.spelling());
        item.check(
            Form::Assert,
            claim,
            format!("::cuda_sys::_Same<{alias}, {}>::_Value", translated.cpp),
        );
        item.rust = if is_kernel {
            format!(
                "unsafe extern \"C\" {{ {} #[link_name = \"{}\"] pub safe static {}: {}; }}",
                super::functions::KERNEL,
                Mark::Symbol(&symbol),
                Mark::Name(&item.key),
                self.signature(ty.pointee(), &ty.pointee().parameters())?.rust_pointer()
            )
        } else {
            accessor(&item.key, &symbol, &translated.rust)
        };
        Ok(())
    }
}

fn accessor(key: &str, symbol: &str, pointer: &str) -> String {
    let (symbol, name) = (Mark::Symbol(symbol), Mark::Name(key));
    format!(
        "unsafe extern \"C\" {{ {ADDRESS} #[link_name = \"{symbol}\"] pub safe fn {name}() -> {pointer}; }}"
    )
}
