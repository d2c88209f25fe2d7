//! libclang's files, and places in them.

use std::marker::PhantomData;
use std::ptr::null_mut;

use clang_sys::*;

use super::{TranslationUnit, string};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct File<'u>(CXFile, PhantomData<&'u TranslationUnit>);

impl<'u> File<'u> {
    pub(super) fn new(raw: CXFile) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw, PhantomData))
    }

    pub fn name(self) -> String {
        string(unsafe { clang_getFileName(self.0) })
    }

    /// `unit` is the one that the file came from.
    pub(super) fn is_system(self, unit: CXTranslationUnit) -> bool {
        unsafe { clang_Location_isInSystemHeader(clang_getLocationForOffset(unit, self.0, 0)) != 0 }
    }

    /// `unit` is the one that the file came from.
    pub(super) fn text(self, unit: CXTranslationUnit) -> &'u [u8] {
        let mut size = 0;
        let text = unsafe { clang_getFileContents(unit, self.0, &mut size) };
        if text.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(text.cast(), size) } }
    }
}

/// For what comes from a macro, the place where the macro is used.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Location<'u> {
    /// `None` for what is built in, or comes from the command line.
    pub file: Option<File<'u>>,
    pub line: u32,
    pub offset: u32,
}

impl Location<'_> {
    /// As `of`, but a macro's argument is where it is written.
    pub(super) fn written_at(raw: CXSourceLocation) -> Self {
        let (mut file, mut line, mut offset) = (null_mut(), 0, 0);
        unsafe { clang_getFileLocation(raw, &mut file, &mut line, null_mut(), &mut offset) };
        Self { file: File::new(file), line, offset }
    }

    pub(super) fn of(raw: CXSourceLocation) -> Self {
        let (mut file, mut line, mut offset) = (null_mut(), 0, 0);
        unsafe { clang_getExpansionLocation(raw, &mut file, &mut line, null_mut(), &mut offset) };
        Self { file: File::new(file), line, offset }
    }
}
