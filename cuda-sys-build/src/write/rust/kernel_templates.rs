//! A kernel template: a generic function that returns the kernel.

use super::context::Context;
use super::docs;
use super::sections::Sections;
use super::templates::Template;
use crate::model::{Decl, FunctionTemplate};

pub fn template(cx: &Context, decl: &Decl, facts: &FunctionTemplate, out: &mut Sections) {
    let (template, page) = (Template::new(cx, decl, facts), out.item());
    let note = "A kernel template, for `launch!`. Calling it gives the instance, whose address is `as *const c_void`.";
    docs::item(cx, decl, note, page);
    page.line("#[inline]");
    template.open_function(
        "pub fn",
        "() -> unsafe extern \"C\" fn(",
        &template.parameters(),
        ")",
        page,
    );
    let transmute = cx.path("core::mem::transmute");
    page.line(&format!("unsafe {{ {transmute}(<() as {}>::ADDRESS) }}", template.bound()));
    page.close();
    template.instances("kernel", out.appendix());
}
