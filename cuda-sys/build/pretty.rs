//! Lays out Rust source for a reader, with no need for rustfmt.

use syn::visit_mut::VisitMut;
use syn::{Attribute, Expr, ExprLit, File, Item, Lit, LitStr, Meta, Type, parse_quote};

use crate::docs::wrap;

/// The width of a macro call that may stay on one line.
const WIDTH: usize = 90;

/// The item's lines, each with its line break. Its documentation is in `///` comments.
pub fn item(mut item: Item) -> String {
    DocLines.visit_item_mut(&mut item);
    let file = File { shebang: None, frontmatter: None, attrs: Vec::new(), items: vec![item] };
    prettyplease::unparse(&file)
}

/// prettyplease prints only items, so the type is cut out of an alias.
pub fn ty(ty: &Type) -> String {
    let alias = item(parse_quote!(type T = #ty;));
    alias.trim_start_matches("type T = ").trim_end_matches(";\n").to_owned()
}

/// A macro call that holds a list. prettyplease does not know a macro's grammar, and would put
/// spaces and line breaks between any two tokens.
pub struct ListCall {
    /// The text before the list.
    pub open: String,
    pub entries: Vec<String>,
    /// The text after the list.
    pub close: String,
}

impl ListCall {
    /// On one line if that is short, and else with a line for each entry.
    pub fn text(&self) -> String {
        let Self { open, entries, close } = self;
        let line = format!("{open}{}{close}\n", entries.join(", "));
        if line.len() <= WIDTH {
            return line;
        }
        format!("{open}\n{}{close}\n", indent(&(entries.join(",\n") + ",")))
    }
}

/// Moves each line that is not blank one level to the right.
pub fn indent(text: &str) -> String {
    let indented = |line: &str| match line {
        "" => "\n".to_owned(),
        _ => format!("    {line}\n"),
    };
    text.lines().map(indented).collect()
}

/// The text of a `#[doc = "…"]`.
pub fn doc_text(attribute: &mut Attribute) -> Option<&mut LitStr> {
    let Meta::NameValue(pair) = &mut attribute.meta else { return None };
    match &mut pair.value {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) if pair.path.is_ident("doc") => Some(text),
        _ => None,
    }
}

/// Gives each line of documentation an attribute of its own, which prettyplease prints as `///`.
struct DocLines;

impl VisitMut for DocLines {
    fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
        let (mut markdown, mut others) = (String::new(), Vec::new());
        for mut attribute in attributes.drain(..) {
            match doc_text(&mut attribute) {
                Some(text) => markdown += &(text.value() + "\n"),
                None => others.push(attribute),
            }
        }
        attributes.extend(wrap::lines(markdown.trim()).iter().map(|line| doc(&format!(" {line}"))));
        attributes.extend(others);
    }
}

/// A `#[doc = "…"]`. It is put together by hand, since parsing one for every line is slow.
pub fn doc(text: &str) -> Attribute {
    let span = syn::token::Eq::default().spans[0];
    let lit = Lit::Str(LitStr::new(text, span));
    Attribute {
        pound_token: Default::default(),
        style: syn::AttrStyle::Outer,
        bracket_token: Default::default(),
        meta: Meta::NameValue(syn::MetaNameValue {
            path: syn::Ident::new("doc", span).into(),
            eq_token: Default::default(),
            value: Expr::Lit(ExprLit { attrs: Vec::new(), lit }),
        }),
    }
}
