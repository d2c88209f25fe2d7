//! Links the libraries that a `Build` names, by its methods or by its flags.

use std::collections::HashSet;

use super::input::Input;
use super::project::Project;
use super::unit::Product;
use crate::cargo;
use crate::error::{Error, Result};
use crate::libraries::{self, Link};
use crate::link::{self, External, Finder, Target};
use crate::model::{Kind, Reason};
use crate::system;

pub fn link(project: &Project, target: &Target, products: &mut [Product]) -> Result<External> {
    let plans: Vec<_> = products.iter().map(|it| &it.toolchain.dialect.link_plan).collect();
    let finder = Finder::new(target, &plans);
    let of_bindings =
        project.bindings.iter().map(|it| finder.of_binding(it)).collect::<Result<Vec<Link>>>()?;
    let mut links = Vec::new();
    for link in of_bindings.iter().cloned().chain(finder.of_flags()?) {
        if !links.contains(&link) {
            links.push(link);
        }
    }
    links.extend(finder.needed_by_static_libraries(&links));
    // GNU's linker takes from a shared library only what the files before it use.
    let is_archive = |link: &&Link| matches!(link, Link::Archive(_));
    let (archives, others) =
        (links.iter().filter(is_archive), links.iter().filter(|it| !is_archive(it)));
    let links: Vec<Link> = archives.chain(others).cloned().collect();
    if !project.optional.is_empty() && !link::lazy::is_supported(target) {
        let cause = "`optional_library` works only for Linux on x86-64 and Arm";
        return Err(Error::new(cause, "call `library` for this target"));
    }
    let external = for_symbols(target, products, &links, &project.optional)?;

    let bindings = project.bindings.iter().zip(&of_bindings);
    let apart = bindings.filter(|(_, link)| !external.shares_runtime(target, link));
    leave_out_foreign_kernels(products, &apart.map(|(binding, _)| &*binding.header).collect());
    Ok(external)
}

/// Links them for the symbols that the products use, and warns of a library that is not among them.
fn for_symbols(
    target: &Target,
    products: &[Product],
    links: &[Link],
    optional: &[&str],
) -> Result<External> {
    let own = products.iter().filter(|product| !matches!(product.input, Input::Libraries(_)));
    let symbols = own.flat_map(|product| &product.object.symbols);
    let defined: HashSet<&str> =
        symbols.clone().filter(|it| it.is_defined()).map(|it| &*it.name).collect();
    let undefined = symbols.map(|symbol| &*symbol.name).filter(|name| !defined.contains(name));
    let is_linked = |library: &str| links.iter().any(|link| link.is_of(library));
    system::warn(&link::missing_libraries(undefined.clone(), is_linked));
    // C finds the entries of a section by these symbols, and lld would drop the entries.
    if undefined.clone().any(|name| name.starts_with("__start_")) {
        cargo::tell("rustc-link-arg", "-Wl,-z,nostart-stop-gc");
    }

    let decls = products.iter().filter(|it| it.input.is_driver_api()).flat_map(|it| &it.decls);
    let declared = decls.filter_map(|decl| decl.function()).map(|function| &*function.symbol);
    // A program needs the driver through this function, even if it calls only others.
    let anchor = Link::Driver.loadable().map(|driver| driver.anchor);
    let of_driver = declared
        .chain(undefined)
        .chain(anchor)
        .filter(|name| libraries::that_defines(name) == Some("cuda"));
    External::new(target, links, &of_driver.collect(), optional)
}

/// A kernel in a library's header can be launched only if nvcc has compiled it, for the runtime that
/// Rust calls. `apart` are the headers whose libraries may have a runtime of their own.
fn leave_out_foreign_kernels(products: &mut [Product], apart: &HashSet<&str>) {
    let (of_libraries, own): (Vec<_>, Vec<_>) =
        products.iter_mut().partition(|product| matches!(product.input, Input::Libraries(_)));
    let symbols = own.iter().flat_map(|product| &product.object.symbols);
    let is_ours = |name: &str| symbols.clone().any(|it| it.is_defined() && it.name == name);
    for Product { input, decls, .. } in of_libraries {
        let is_apart = input.bindings().iter().any(|it| apart.contains(&*it.header));
        for decl in decls {
            decl.leave_out(match &decl.kind {
                Kind::Kernel(kernel) if is_ours(&kernel.symbol) => continue,
                Kind::Kernel(_) | Kind::Instance(_) if decl.is_definition => Reason::new(
                    "it is a kernel whose body is in a library's header, which is not compiled as CUDA",
                    "give the header to `source`",
                ),
                Kind::Kernel(_) | Kind::Instance(_) if is_apart => Reason::new(
                    "it is a kernel of a shared library, which may have registered it with another copy of cudart",
                    "call a function of the library that launches it, or give `other_library` the path of a static library",
                ),
                _ => continue,
            });
        }
    }
}
