//! The parts of the generated module, which are filled side by side.

use std::collections::BTreeSet;

use super::page::Page;

/// Code that is the same in every library, and that is added if a declaration uses it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Support {
    Unaligned,
    Objects,
    Layout,
    ZeroedDefault,
    Construct,
    BitOperators,
    Printing,
    Text,
    Start,
}

impl Support {
    /// Whether it declares types that users see. The rest goes into the glue.
    fn is_public(self) -> bool {
        self <= Self::Objects
    }

    fn code(self) -> &'static str {
        match self {
            Self::Unaligned => include_str!("support/unaligned.rs"),
            Self::Objects => include_str!("support/objects.rs"),
            Self::Layout => include_str!("support/layout.rs"),
            Self::ZeroedDefault => include_str!("support/zeroed_default.rs"),
            Self::Construct => include_str!("support/construct.rs"),
            Self::BitOperators => include_str!("support/bit_operators.rs"),
            Self::Printing => include_str!("support/printing.rs"),
            Self::Start => include_str!("support/start.rs"),
            Self::Text => include_str!("support/text.rs"),
        }
    }

    fn write(self, page: &mut Page) {
        page.gap();
        for line in self.code().lines() {
            if line.is_empty() { page.gap() } else { page.line(line) }
        }
    }
}

/// A page on which neighbouring foreign items share one `extern` block.
struct Section {
    page: Page,
    is_in_extern: bool,
}

impl Section {
    fn new(depth: usize) -> Self {
        Self { page: Page::new(depth), is_in_extern: false }
    }

    /// Makes ready for the next item.
    fn next(&mut self, is_foreign: bool) -> &mut Page {
        let was_foreign = std::mem::replace(&mut self.is_in_extern, is_foreign);
        if was_foreign && !is_foreign {
            self.page.close();
        }
        self.page.gap();
        if is_foreign && !was_foreign {
            self.page.open("unsafe extern \"C\"");
        }
        &mut self.page
    }

    fn finish(mut self) -> Page {
        if self.is_in_extern {
            self.page.close();
        }
        self.page
    }
}

pub struct Sections {
    declarations: Section,
    /// Public items that a reader need not look at.
    appendix: Page,
    glue: Page,
    /// The generated C++ functions that Rust code calls.
    glue_functions: Section,
    support: BTreeSet<Support>,
    placeholders: usize,
}

impl Sections {
    pub fn new() -> Self {
        Self {
            declarations: Section::new(1),
            appendix: Page::new(1),
            glue: Page::new(2),
            glue_functions: Section::new(2),
            support: BTreeSet::new(),
            placeholders: 0,
        }
    }

    /// The page for the next declaration.
    pub fn item(&mut self) -> &mut Page {
        self.declarations.next(false)
    }

    /// The same, within an `extern` block.
    pub fn foreign_item(&mut self) -> &mut Page {
        self.declarations.next(true)
    }

    pub fn appendix(&mut self) -> &mut Page {
        self.appendix.gap();
        &mut self.appendix
    }

    /// The page of the private module `__glue`, which sees all that the declarations see.
    pub fn glue(&mut self) -> &mut Page {
        &mut self.glue
    }

    /// The page for a function in that module's `extern` block.
    pub fn glue_function(&mut self) -> &mut Page {
        self.glue_functions.next(true)
    }

    pub fn require(&mut self, support: Support) {
        self.support.insert(support);
    }

    /// A number that no other placeholder's trait has.
    pub fn next_placeholder(&mut self) -> usize {
        self.placeholders += 1;
        self.placeholders
    }

    pub fn append_to(self, page: &mut Page) {
        page.append(self.declarations.finish());
        page.gap();
        page.line(
            "// The declarations end here. What follows makes them work, or says why one cannot.",
        );
        page.append(self.appendix);
        self.support.iter().filter(|it| it.is_public()).for_each(|it| it.write(page));
        page.gap();
        page.open("mod __glue");
        page.line("use super::*;");
        self.support.iter().filter(|it| !it.is_public()).for_each(|it| it.write(page));
        page.append(self.glue);
        page.append(self.glue_functions.finish());
        page.close();
    }
}
