//! A function template is a generic function, and a trait through which that finds the instance.
//! This is what the templates of kernels and of host functions share.

use super::context::Context;
use super::page::Page;
use super::types;
use crate::model::{Argument, Decl, FunctionTemplate, Implementation, TemplateParameter, Type};

pub struct Template<'a> {
    pub cx: &'a Context<'a>,
    pub decl: &'a Decl,
    pub facts: &'a FunctionTemplate,
    pub trait_name: String,
    /// The names of its parameters.
    pub generics: &'a [String],
}

/// The type of a parameter or of the result.
pub struct Position<'a> {
    /// The trait's associated type for it.
    pub label: String,
    /// `None` if each instance states it.
    pub ty: Option<&'a Type>,
}

impl<'a> Template<'a> {
    /// Its trait has the function's name.
    pub fn new(cx: &'a Context, decl: &'a Decl, facts: &'a FunctionTemplate) -> Self {
        let (trait_name, generics) =
            (cx.name(decl.id).to_owned(), &cx.library.names.generics[&decl.id]);
        Self { cx, decl, facts, trait_name, generics }
    }

    /// The template's parameters as Rust declares them, such as `T` or `const N: u32`.
    pub fn declared(&self) -> Vec<String> {
        let declare = |(name, facts): (&String, &TemplateParameter)| match &facts.constant {
            Some(ty) => format!("const {name}: {}", self.cx.ty(ty)),
            None => name.clone(),
        };
        self.generics.iter().zip(&self.facts.generics).map(declare).collect()
    }

    /// As in `reduce<T, N>`.
    pub fn bound(&self) -> String {
        format!("{}<{}>", self.trait_name, self.generics.join(", "))
    }

    /// As in `<{T}, {N}>`, which rustc fills in when it reports a missing instance.
    pub fn holes(&self) -> String {
        let holes: Vec<String> = self.generics.iter().map(|name| format!("{{{name}}}")).collect();
        format!("<{}>", holes.join(", "))
    }

    /// The positions of the parameters, and then that of the result.
    pub fn positions(&self) -> Vec<Position<'a>> {
        let parameters = self.facts.parameters.iter().enumerate();
        let parameters = parameters
            .map(|(number, it)| Position { label: format!("P{number}"), ty: it.ty.as_ref() });
        parameters
            .chain([Position { label: "Output".to_owned(), ty: self.facts.result.as_ref() }])
            .collect()
    }

    pub fn ty(&self, position: &Position) -> String {
        match position.ty {
            Some(ty) => self.cx.generic_type(ty, self.generics),
            None => format!("<() as {}>::{}", self.bound(), position.label),
        }
    }

    /// The function's parameters, with their names.
    pub fn parameters(&self) -> Vec<String> {
        let named = self.cx.inner_names(self.decl.id).iter().zip(self.positions());
        named.map(|(name, position)| format!("{name}: {}", self.ty(&position))).collect()
    }

    /// Writes `keywords`, the name, the generics, `opening`, the `parameters` and `closing`, and
    /// opens the body.
    pub fn open_function(
        &self,
        keywords: &str,
        opening: &str,
        parameters: &[String],
        closing: &str,
        page: &mut Page,
    ) {
        let (start, declared) =
            (format!("{keywords} {}<", self.cx.name(self.decl.id)), self.declared());
        let head = format!("{start}{}>{opening}", declared.join(", "));
        if page.fits(&head) {
            page.list(&head, parameters, closing);
        } else {
            page.tall_list(&start, &declared);
            page.list(&format!(">{opening}"), parameters, closing);
        }
        page.line("where");
        page.line(&format!("    (): {},", self.bound()));
        page.open("");
    }

    /// The attribute with rustc's message for a missing instance. `noun` says what that is.
    pub fn diagnostic(&self, noun: &str, more_notes: &[String], page: &mut Page) {
        let instance = format!("{}{}", self.decl.name, self.holes());
        page.line("#[diagnostic::on_unimplemented(");
        page.indent();
        page.sentence("message = ", &format!("nvcc has compiled no {noun} `{instance}`"), ",");
        page.sentence(
            "note = ",
            &format!("add `.instance(\"{instance}\")` to the `Build` in build.rs"),
            ",",
        );
        more_notes.iter().for_each(|note| page.sentence("note = ", note, ","));
        page.end_with(")]");
    }

    /// Writes the trait and its implementations.
    pub fn instances(&self, noun: &str, page: &mut Page) {
        let (cpp, name) = (&self.decl.name, &self.trait_name);
        page.paragraph(
            "///",
            &format!("Implemented by `()` for each instance of `{cpp}` that nvcc compiled."),
        );
        let mut notes =
            vec![format!("a generic function needs the bound `where (): {name}{}`", self.holes())];
        notes.extend(plain_instances(self.cx, self.decl));
        self.diagnostic(noun, &notes, page);
        page.list(&format!("pub trait {name}<"), &self.declared(), "> {");
        page.indent();
        for stated in self.positions().iter().filter(|position| position.ty.is_none()) {
            page.line(&format!("type {};", stated.label));
        }
        page.line("#[doc(hidden)]");
        page.line("const ADDRESS: *const ();");
        page.close();
        for one in self.cx.library.implementations.get(&self.decl.id).into_iter().flatten() {
            page.gap();
            self.implementation(one, page);
        }
    }

    fn implementation(&self, implementation: &Implementation, page: &mut Page) {
        let cx = self.cx;
        let argument = |(argument, facts): (&Argument, &TemplateParameter)| match (
            argument,
            &facts.constant,
        ) {
            (Argument::Type(ty), _) => cx.ty(ty),
            (Argument::Integer(value), Some(ty)) => types::integer(*value, ty),
            (Argument::Integer(_), None) => unreachable!("`resolve` has matched them"),
        };
        let arguments: Vec<String> =
            implementation.arguments.iter().zip(&self.facts.generics).map(argument).collect();
        page.list(&format!("impl {}<", self.trait_name), &arguments, "> for () {");
        page.indent();
        for (position, actual) in self.positions().iter().zip(implementation.signature.types()) {
            match position.ty {
                Some(_) => {}
                None if actual.is_void() => page.line(&format!("type {} = ();", position.label)),
                None => cx.typed(&format!("type {} =", position.label), actual, ";", page),
            }
        }
        let instance = cx.name(implementation.instance);
        page.breakable("const ADDRESS: *const () =", &format!("{instance} as *const ();"));
        page.close();
    }
}

/// A sentence that lists the instances of a template which Rust reaches only by their plain names.
pub fn plain_instances(cx: &Context, template: &Decl) -> Option<String> {
    let generic = cx.library.implementations.get(&template.id).map_or(&[][..], |all| all);
    let mut names = Vec::new();
    for decl in cx.instances(template.id) {
        if generic.iter().all(|implementation| implementation.instance != decl.id) {
            names.push(format!("`{}`", cx.name(decl.id)));
        }
    }
    (!names.is_empty()).then(|| format!("these instances go by plain names: {}", names.join(", ")))
}
