//! A kernel template: a generic function that returns the kernel, and a trait of the same name
//! through which it finds the instance.

use super::context::Context;
use super::page::Page;
use super::sections::Sections;
use super::{docs, types};
use crate::model::{Argument, Decl, Implementation, KernelTemplate, TemplateParameter};

/// A template's names, in the forms that Rust needs.
struct Generics<'a> {
    name: &'a str,
    parameters: &'a [String],
    /// Each as `T` or as `const N: u32`.
    declared: Vec<String>,
    /// As in `reduce<T, N>`.
    used: String,
}

pub fn template(cx: &Context, decl: &Decl, template: &KernelTemplate, out: &mut Sections) {
    let (name, parameters) = (cx.name(decl.id), &cx.library.names.generics[&decl.id]);
    let declare = |(name, facts): (&String, &TemplateParameter)| match &facts.constant {
        Some(ty) => format!("const {name}: {}", cx.ty(ty)),
        None => name.clone(),
    };
    let declared: Vec<String> = parameters.iter().zip(&template.generics).map(declare).collect();
    let used = format!("{name}<{}>", parameters.join(", "));
    let generics = Generics { name, parameters, declared, used };

    function(cx, decl, template, &generics, out.item());
    instance_trait(decl, template, &generics, out.appendix());
    for one in cx.library.implementations.get(&decl.id).into_iter().flatten() {
        implementation(cx, name, template, one, out.appendix());
    }
}

fn function(
    cx: &Context,
    decl: &Decl,
    template: &KernelTemplate,
    generics: &Generics,
    page: &mut Page,
) {
    let Generics { name, used, .. } = generics;
    let mut parameters = Vec::new();
    for (number, (facts, name)) in
        template.parameters.iter().zip(cx.inner_names(decl.id)).enumerate()
    {
        parameters.push(match &facts.ty {
            Some(ty) => format!("{name}: {}", cx.generic_type(ty, generics.parameters)),
            None => format!("{name}: <() as {used}>::P{number}"),
        });
    }
    let note = "A kernel template, for `launch!`. Calling it gives the instance, whose address is `as *const c_void`.";
    docs::item(cx, decl, note, page);
    page.line("#[inline]");
    let result = "() -> unsafe extern \"C\" fn(";
    let head = format!("pub fn {name}<{}>{result}", generics.declared.join(", "));
    if page.fits(&head) {
        page.list(&head, &parameters, ")");
    } else {
        page.tall_list(&format!("pub fn {name}<"), &generics.declared);
        page.list(&format!(">{result}"), &parameters, ")");
    }
    page.line("where");
    page.line(&format!("    (): {used},"));
    page.open("");
    page.line(&format!(
        "unsafe {{ {}(<() as {used}>::ADDRESS) }}",
        cx.path("core::mem::transmute")
    ));
    page.close();
}

fn instance_trait(decl: &Decl, template: &KernelTemplate, generics: &Generics, page: &mut Page) {
    let (cpp, name) = (&decl.name, generics.name);
    // rustc fills these in.
    let holes: Vec<String> = generics.parameters.iter().map(|name| format!("{{{name}}}")).collect();
    let given = format!("<{}>", holes.join(", "));

    page.paragraph(
        "///",
        &format!("Implemented by `()` for each instance of `{cpp}` that nvcc compiled."),
    );
    page.line("#[diagnostic::on_unimplemented(");
    page.indent();
    page.sentence("message = ", &format!("nvcc has compiled no kernel `{cpp}{given}`"), ",");
    for note in [
        format!("add `.instance(\"{cpp}{given}\")` to the `Build` in build.rs"),
        format!("a generic function needs the bound `where (): {name}{given}`"),
        format!(
            "an instance that shares its Rust types with another has a plain name, such as `{name}_long_long`"
        ),
    ] {
        page.sentence("note = ", &note, ",");
    }
    page.end_with(")]");
    page.list(&format!("pub trait {name}<"), &generics.declared, "> {");
    page.indent();
    stated(template).for_each(|number| page.line(&format!("type P{number};")));
    page.line("#[doc(hidden)]");
    page.line("const ADDRESS: *const ();");
    page.close();
}

/// The numbers of the kernel's parameters whose types each instance states.
fn stated(template: &KernelTemplate) -> impl Iterator<Item = usize> {
    (0..template.parameters.len()).filter(|&number| template.parameters[number].ty.is_none())
}

fn implementation(
    cx: &Context,
    name: &str,
    template: &KernelTemplate,
    implementation: &Implementation,
    page: &mut Page,
) {
    let argument =
        |(argument, facts): (&Argument, &TemplateParameter)| match (argument, &facts.constant) {
            (Argument::Type(ty), _) => cx.ty(ty),
            (Argument::Integer(value), Some(ty)) => types::integer(*value, ty),
            (Argument::Integer(_), None) => unreachable!("`resolve` has matched them"),
        };
    let arguments: Vec<String> =
        implementation.arguments.iter().zip(&template.generics).map(argument).collect();
    page.list(&format!("impl {name}<"), &arguments, "> for () {");
    page.indent();
    for number in stated(template) {
        cx.typed(&format!("type P{number} ="), &implementation.parameters[number], ";", page);
    }
    let instance = cx.name(implementation.instance);
    page.breakable("const ADDRESS: *const () =", &format!("{instance} as *const ();"));
    page.close();
}
