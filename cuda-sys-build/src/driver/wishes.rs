//! What `build.rs` asks for by name must come about, or the build fails and says why.

use super::unit::Product;
use crate::error::{Error, Result};
use crate::model::{Decl, Entity, Id, Kind, Library, Reason, is_name_of};
use crate::read::Wishes;

/// Each instance must be compiled by a file, and each class be defined by one.
pub fn check_files(wishes: &Wishes, products: &[Product]) -> Result<()> {
    let decls = || products.iter().flat_map(|product| &product.decls);
    wishes.instances.iter().try_for_each(|it| instance(&it.text, decls()))?;
    wishes.classes.iter().try_for_each(|text| class(text, decls()))
}

/// Each host function's instance must still be there, now that the files are merged. Each ported
/// function must have its new body in every file, or else the link would fail.
pub fn check_library(wishes: &Wishes, library: &Library) -> Result<()> {
    library.decls.iter().try_for_each(host_instance)?;
    wishes.ported.iter().try_for_each(|name| ported(name, &library.decls))
}

fn instance<'a>(text: &str, decls: impl Iterator<Item = &'a Decl>) -> Result<()> {
    let id = Id::new(Entity::Request, text);
    let tries: Vec<&Decl> = decls.filter(|decl| decl.id == id).collect();
    if tries.iter().any(|decl| decl.is_kept()) {
        return Ok(());
    }
    let help = "correct the `instance` line; it needs the template's namespaces and each of its \
        arguments, and its file given to `source`. A method's also needs `methods` for its class, \
        spelled alike. If several templates of that name accept those \
        arguments, add the parameters of the one that you mean, as in `get<int>(const char *, int &)`";
    let reason = tries.first().and_then(|decl| decl.left_out.as_ref());
    let help = match reason {
        Some(reason) if reason.cause == Reason::DEVICE_ONLY => &reason.help,
        _ => help,
    };
    let cause = reason.map_or("no source defines a function template of that name", |it| &it.cause);
    Err(Error::new(format!("cannot instantiate `{text}`: {cause}"), help))
}

fn host_instance(decl: &Decl) -> Result<()> {
    match (&decl.kind, &decl.left_out) {
        (Kind::HostInstance(_) | Kind::Method(_), Some(Reason { cause, help }))
            if decl.id.entity == Entity::Request =>
        {
            Err(Error::new(format!("cannot instantiate `{}`: {cause}", decl.name), help.clone()))
        }
        _ => Ok(()),
    }
}

fn class<'a>(text: &str, mut decls: impl Iterator<Item = &'a Decl>) -> Result<()> {
    let is_it = |decl: &Decl| matches!(&decl.kind, Kind::Record(record) if record.requested_as.iter().any(|it| it == text));
    if decls.any(is_it) {
        return Ok(());
    }
    Err(Error::new(
        format!("cannot give `{text}` methods: no C++ source defines a class of that name"),
        "correct the `methods` line; it needs the C++ name with its namespaces, and a template's \
        arguments, as in `methods(\"ns::Matrix<float>\")`. The types of cuda_sys get no methods",
    ))
}

fn ported(name: &str, decls: &[Decl]) -> Result<()> {
    let parameters = |decl: &Decl| decl.overload.clone().unwrap_or_default();
    let is_it = |decl: &&Decl| {
        decl.id.entity == Entity::Port && is_name_of(name, &decl.name, &parameters(decl))
    };
    let reason = match decls.iter().filter(is_it).collect::<Vec<_>>()[..] {
        [] => Reason::new(
            "no source declares a function of that name",
            "correct the `ported` line; it needs the function's namespaces, as in `ported(\"ns::leaf\")`. \
            A friend, or a function that is declared inside another, also needs a prototype outside. \
            Keep the prototype in C for as long as C calls the function, and then remove the line too",
        ),
        [only] => match &only.left_out {
            Some(reason) => reason.clone(),
            None => return Ok(()),
        },
        ref several => {
            let describe = |decl: &&Decl| {
                let (list, place) = (parameters(decl), &decl.place);
                format!("`{}` for `{}({list})` at {place}", list.typed_name(&decl.name), decl.name)
            };
            let names: Vec<String> = several.iter().map(describe).collect();
            Reason::new(
                "several functions have that name",
                format!(
                    "give `ported`, and the Rust function, one of these names: {}",
                    names.join("; ")
                ),
            )
        }
    };
    Err(Error::new(format!("cannot port `{name}`: {}", reason.cause), reason.help))
}
