//! The part of libclang that the reader uses.
//!
//! SAFETY, for every block in this module: libclang is loaded on the calling thread, since a `TranslationUnit` comes
//! only from `Clang::parse` and cannot be sent; and each of the other types borrows its `TranslationUnit`.

mod cursor;
mod location;

use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_ulong};
use std::path::Path;
use std::ptr::null_mut;
use std::sync::{Arc, LazyLock};

use clang_sys::*;

pub use self::cursor::{Cursor, Number, Ty};
pub use self::location::{File, Location};
use crate::error::{Error, Result};

#[derive(Clone)]
pub struct Clang(Arc<SharedLibrary>);

impl Clang {
    /// The library is looked for once, and only if a file has to be read.
    pub fn get() -> Result<Self> {
        static LOADED: LazyLock<Result<Clang>> = LazyLock::new(Clang::load);
        LOADED.clone()
    }

    fn load() -> Result<Self> {
        load_manually().map(|library| Self(Arc::new(library))).map_err(|cause| {
            Error::new(
                format!("cannot load libclang, which reads your declarations: {cause}"),
                "install it (`libclang-dev` on Debian and Ubuntu), or set LIBCLANG_PATH",
            )
        })
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Parses `text` as if it were the file `name`. Errors are passed over,
    /// since only nvcc can judge CUDA.
    pub fn parse(
        &self,
        name: &Path,
        text: &str,
        args: &[String],
        purpose: Purpose,
    ) -> Result<TranslationUnit> {
        set_library(Some(self.0.clone()));
        let name = c_string(&name.display().to_string());
        let owned: Vec<CString> = args.iter().map(|arg| c_string(arg)).collect();
        let pointers: Vec<*const c_char> = owned.iter().map(|arg| arg.as_ptr()).collect();
        let mut file = CXUnsavedFile {
            Filename: name.as_ptr(),
            Contents: text.as_ptr().cast(),
            Length: text.len() as c_ulong,
        };
        let quick = CXTranslationUnit_SkipFunctionBodies | CXTranslationUnit_Incomplete;
        let options = CXTranslationUnit_KeepGoing
            | match purpose {
                Purpose::Precompile => quick | CXTranslationUnit_ForSerialization,
                Purpose::Read => quick | CXTranslationUnit_DetailedPreprocessingRecord,
                Purpose::Bodies => CXTranslationUnit_DetailedPreprocessingRecord,
            };
        unsafe {
            // 1: what a precompiled header declares is not visited.
            let mut unit = TranslationUnit { index: clang_createIndex(1, 0), raw: null_mut() };
            let (count, raw) = (pointers.len() as c_int, &raw mut unit.raw);
            let (index, name) = (unit.index, name.as_ptr());
            match clang_parseTranslationUnit2(
                index,
                name,
                pointers.as_ptr(),
                count,
                &mut file,
                1,
                options,
                raw,
            ) {
                CXError_Success => Ok(unit),
                code => Err(Error::new(
                    format!("libclang failed with code {code}, given {}", args.join(" ")),
                    "check BINDGEN_EXTRA_CLANG_ARGS, or set LIBCLANG_PATH to a newer libclang",
                )),
            }
        }
    }
}

#[derive(Clone, Copy)]
pub enum Purpose {
    Read,
    /// Only this one has the bodies of functions, and of the templates' instances.
    Bodies,
    Precompile,
}

/// A parsed file, with all that it includes.
pub struct TranslationUnit {
    index: CXIndex,
    raw: CXTranslationUnit,
}

impl Drop for TranslationUnit {
    fn drop(&mut self) {
        unsafe {
            clang_disposeTranslationUnit(self.raw);
            clang_disposeIndex(self.index);
        }
    }
}

impl TranslationUnit {
    pub fn root(&self) -> Cursor<'_> {
        Cursor::new(unsafe { clang_getTranslationUnitCursor(self.raw) })
    }

    /// Writes the unit as a precompiled header.
    pub fn save(&self, path: &Path) -> Result<()> {
        let name = c_string(&path.display().to_string());
        match unsafe { clang_saveTranslationUnit(self.raw, name.as_ptr(), 0) } {
            CXSaveError_None => Ok(()),
            code => Err(crate::error::io(path)(std::io::Error::other(format!(
                "libclang's error {code}"
            )))),
        }
    }

    /// Each `#include` that was followed, in the order of reading.
    pub fn inclusions(&self) -> Vec<Inclusion<'_>> {
        extern "C" fn add(
            file: CXFile,
            stack: *mut CXSourceLocation,
            depth: c_uint,
            list: CXClientData,
        ) {
            let offset = |level: usize| Location::of(unsafe { *stack.add(level) }).offset;
            let path: Vec<u32> = (0..depth as usize).rev().map(offset).collect();
            if depth > 0
                && let Some(file) = File::new(file)
            {
                unsafe { (*list.cast::<Vec<Inclusion>>()).push(Inclusion { file, path }) }
            }
        }
        let mut list: Vec<Inclusion> = Vec::new();
        unsafe { clang_getInclusions(self.raw, add, (&raw mut list).cast()) };
        list
    }

    pub fn text_of<'u>(&'u self, file: File<'u>) -> &'u [u8] {
        file.text(self.raw)
    }

    pub fn is_system(&self, file: File) -> bool {
        file.is_system(self.raw)
    }

    pub fn errors(&self) -> Vec<Diagnostic<'_>> {
        let error = |index: c_uint| unsafe {
            let raw = clang_getDiagnostic(self.raw, index);
            let is_error = clang_getDiagnosticSeverity(raw) >= CXDiagnostic_Error;
            let error = is_error.then(|| Diagnostic {
                location: Location::of(clang_getDiagnosticLocation(raw)),
                message: string(clang_getDiagnosticSpelling(raw)),
            });
            clang_disposeDiagnostic(raw);
            error
        };
        (0..unsafe { clang_getNumDiagnostics(self.raw) }).filter_map(error).collect()
    }
}

pub struct Inclusion<'u> {
    pub file: File<'u>,
    /// The offset of each `#include` that leads to the file, the outermost first.
    pub path: Vec<u32>,
}

pub struct Diagnostic<'u> {
    pub location: Location<'u>,
    pub message: String,
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).expect("no NUL is left")
}

fn string(raw: CXString) -> String {
    unsafe {
        let bytes = clang_getCString(raw);
        let text = (!bytes.is_null()).then(|| CStr::from_ptr(bytes).to_string_lossy().into_owned());
        clang_disposeString(raw);
        text.unwrap_or_default()
    }
}
