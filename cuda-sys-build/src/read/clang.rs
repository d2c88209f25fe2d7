//! The part of libclang that the reader uses.
//!
//! SAFETY, for every block here: libclang is loaded on the calling thread, since a `Unit` comes
//! only from `Clang::parse` and cannot be sent; and a `Cursor` or `Type` borrows its `Unit`.

#![allow(non_upper_case_globals)]

use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_ulong};
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::sync::Arc;

use clang_sys::*;

use crate::error::{Error, Result};

#[derive(Clone)]
pub struct Clang(Arc<SharedLibrary>);

impl Clang {
    pub fn load() -> Result<Self> {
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

    /// Parses `text` as if it were the file `name`. Function bodies are skipped and errors are
    /// passed over, since only nvcc can judge CUDA.
    pub fn parse(&self, name: &Path, text: &str, args: &[String], to_save: bool) -> Result<Unit> {
        set_library(Some(self.0.clone()));
        let name = c_string(&name.display().to_string());
        let owned: Vec<CString> = args.iter().map(|arg| c_string(arg)).collect();
        let pointers: Vec<*const c_char> = owned.iter().map(|arg| arg.as_ptr()).collect();
        let mut file = CXUnsavedFile {
            Filename: name.as_ptr(),
            Contents: text.as_ptr().cast(),
            Length: text.len() as c_ulong,
        };
        let options = CXTranslationUnit_SkipFunctionBodies
            | CXTranslationUnit_KeepGoing
            | CXTranslationUnit_Incomplete
            | if to_save {
                CXTranslationUnit_ForSerialization
            } else {
                CXTranslationUnit_DetailedPreprocessingRecord
            };
        unsafe {
            // 1: what a precompiled header declares is not visited.
            let mut unit = Unit { index: clang_createIndex(1, 0), raw: null_mut() };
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

pub struct Unit {
    index: CXIndex,
    raw: CXTranslationUnit,
}

impl Drop for Unit {
    fn drop(&mut self) {
        unsafe {
            clang_disposeTranslationUnit(self.raw);
            clang_disposeIndex(self.index);
        }
    }
}

impl Unit {
    pub fn root(&self) -> Cursor<'_> {
        Cursor(unsafe { clang_getTranslationUnitCursor(self.raw) }, PhantomData)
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

    pub fn files(&self) -> Vec<PathBuf> {
        extern "C" fn add(
            file: CXFile,
            _: *mut CXSourceLocation,
            depth: c_uint,
            list: CXClientData,
        ) {
            if depth > 0 {
                unsafe {
                    (*list.cast::<Vec<PathBuf>>()).push(string(clang_getFileName(file)).into())
                }
            }
        }
        let mut list: Vec<PathBuf> = Vec::new();
        unsafe { clang_getInclusions(self.raw, add, (&raw mut list).cast()) };
        list
    }

    pub fn errors(&self) -> Vec<(Place, String)> {
        let error = |index: c_uint| unsafe {
            let diagnostic = clang_getDiagnostic(self.raw, index);
            let error =
                (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error).then(|| {
                    let place = Place::of(clang_getDiagnosticLocation(diagnostic));
                    (place, string(clang_getDiagnosticSpelling(diagnostic)))
                });
            clang_disposeDiagnostic(diagnostic);
            error
        };
        (0..unsafe { clang_getNumDiagnostics(self.raw) }).filter_map(error).collect()
    }
}

/// For what comes from a macro, the place where the macro is used.
pub struct Place {
    pub file: String,
    pub line: u32,
    pub offset: u32,
}

impl Place {
    fn of(location: CXSourceLocation) -> Self {
        let (mut file, mut line, mut offset) = (null_mut(), 0, 0);
        unsafe {
            clang_getExpansionLocation(location, &mut file, &mut line, null_mut(), &mut offset);
            Self { file: string(clang_getFileName(file)), line, offset }
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Number {
    Integer(i128),
    Float(f64),
}

#[derive(Clone, Copy)]
pub struct Cursor<'u>(CXCursor, PhantomData<&'u Unit>);

#[derive(Clone, Copy)]
pub struct Type<'u>(CXType, PhantomData<&'u Unit>);

/// Methods that are one call of libclang.
macro_rules! calls {
    ($($method:ident: $function:ident -> $result:ty;)*) => {
        $(pub fn $method(self) -> $result { unsafe { $function(self.0) }.convert() })*
    };
}

trait Convert<T> {
    fn convert(self) -> T;
}

macro_rules! conversions {
    ($($from:ty => $to:ty: $how:expr;)*) => {
        $(#[allow(clippy::extra_unused_lifetimes, clippy::redundant_closure_call)]
        impl<'u> Convert<$to> for $from { fn convert(self) -> $to { ($how)(self) } })*
    };
}

conversions! {
    CXString => String: string;
    CXCursor => Cursor<'u>: |raw| Cursor(raw, PhantomData);
    CXCursor => Option<Cursor<'u>>: |raw: CXCursor| {
        (!(CXCursor_InvalidFile..=CXCursor_InvalidCode).contains(&raw.kind)).then(|| raw.convert())
    };
    CXType => Type<'u>: |raw| Type(raw, PhantomData);
    c_uint => bool: |flag| flag != 0;
    c_uint => u32: |number| number;
    c_int => c_int: |code| code;
    c_int => Option<u32>: |number| u32::try_from(number).ok();
    i64 => Option<u64>: |number| u64::try_from(number).ok();
    i64 => i64: |number| number;
    u64 => u64: |number| number;
}

impl<'u> Cursor<'u> {
    calls! {
        name: clang_getCursorSpelling -> String;
        hash: clang_hashCursor -> u32;
        usr: clang_getCursorUSR -> String;
        mangled: clang_Cursor_getMangling -> String;
        ty: clang_getCursorType -> Type<'u>;
        aliased: clang_getTypedefDeclUnderlyingType -> Type<'u>;
        integer_type: clang_getEnumDeclIntegerType -> Type<'u>;
        first: clang_getCanonicalCursor -> Cursor<'u>;
        parent: clang_getCursorSemanticParent -> Option<Cursor<'u>>;
        definition: clang_getCursorDefinition -> Option<Cursor<'u>>;
        referenced: clang_getCursorReferenced -> Option<Cursor<'u>>;
        template: clang_getSpecializedCursorTemplate -> Option<Cursor<'u>>;
        templated_kind: clang_getTemplateCursorKind -> c_int;
        access: clang_getCXXAccessSpecifier -> c_int;
        linkage: clang_getCursorLinkage -> c_int;
        availability: clang_getCursorAvailability -> c_int;
        is_invalid: clang_isInvalidDeclaration -> bool;
        is_unnamed: clang_Cursor_isAnonymous -> bool;
        is_inline: clang_Cursor_isFunctionInlined -> bool;
        is_inline_namespace: clang_Cursor_isInlineNamespace -> bool;

        is_default_constructor: clang_CXXConstructor_isDefaultConstructor -> bool;
        is_virtual: clang_CXXMethod_isVirtual -> bool;
        bit_offset: clang_Cursor_getOffsetOfField -> Option<u64>;
        bit_width: clang_getFieldDeclBitWidth -> Option<u32>;
        signed_value: clang_getEnumConstantDeclValue -> i64;
        unsigned_value: clang_getEnumConstantDeclUnsignedValue -> u64;
    }

    pub fn kind(self) -> CXCursorKind {
        self.0.kind
    }

    pub fn place(self) -> Place {
        Place::of(unsafe { clang_getCursorLocation(self.0) })
    }

    pub fn is_in_system_header(self) -> bool {
        unsafe { clang_Location_isInSystemHeader(clang_getCursorLocation(self.0)) != 0 }
    }

    pub fn is_expression(self) -> bool {
        unsafe { clang_isExpression(self.kind()) != 0 }
    }

    pub fn children(self) -> Vec<Self> {
        extern "C" fn add(child: CXCursor, _: CXCursor, list: CXClientData) -> CXChildVisitResult {
            unsafe { (*list.cast::<Vec<Cursor>>()).push(child.convert()) };
            CXChildVisit_Continue
        }
        let mut list: Vec<Self> = Vec::new();
        unsafe { clang_visitChildren(self.0, add, (&raw mut list).cast()) };
        list
    }

    pub fn children_of(self, kinds: &[CXCursorKind]) -> Vec<Self> {
        self.children().into_iter().filter(|child| kinds.contains(&child.kind())).collect()
    }

    /// Of a function, not of a function template.
    pub fn parameters(self) -> Vec<Self> {
        let count = unsafe { clang_Cursor_getNumArguments(self.0) }.max(0) as c_uint;
        (0..count)
            .map(|index| unsafe { clang_Cursor_getArgument(self.0, index) }.convert())
            .collect()
    }

    /// One template argument of a function's instance, if it is a type.
    pub fn type_argument(self, index: u32) -> Option<Type<'u>> {
        let kind = unsafe { clang_Cursor_getTemplateArgumentKind(self.0, index) };
        (kind == CXTemplateArgumentKind_Type)
            .then(|| unsafe { clang_Cursor_getTemplateArgumentType(self.0, index) }.convert())
    }

    /// One template argument of a function's instance, if it is an integer.
    pub fn integer_argument(self, index: u32, is_signed: bool) -> Option<i128> {
        let kind = unsafe { clang_Cursor_getTemplateArgumentKind(self.0, index) };
        (kind == CXTemplateArgumentKind_Integral).then(|| unsafe {
            if is_signed {
                clang_Cursor_getTemplateArgumentValue(self.0, index).into()
            } else {
                clang_Cursor_getTemplateArgumentUnsignedValue(self.0, index).into()
            }
        })
    }

    /// The value of a variable's initialiser, whose type must be of at most 64 bits.
    pub fn evaluate(self) -> Option<Number> {
        unsafe {
            let result = clang_Cursor_Evaluate(self.0);
            if result.is_null() {
                return None;
            }
            let number = match clang_EvalResult_getKind(result) {
                CXEval_Int if clang_EvalResult_isUnsignedInt(result) != 0 => {
                    Some(Number::Integer(clang_EvalResult_getAsUnsigned(result).into()))
                }
                CXEval_Int => Some(Number::Integer(clang_EvalResult_getAsLongLong(result).into())),
                CXEval_Float => Some(Number::Float(clang_EvalResult_getAsDouble(result))),
                _ => None,
            };
            clang_EvalResult_dispose(result);
            number
        }
    }

    /// Its source text, without comments and line continuations.
    pub fn tokens(self) -> Vec<String> {
        unsafe {
            let unit = clang_Cursor_getTranslationUnit(self.0);
            let (mut tokens, mut count) = (null_mut(), 0);
            clang_tokenize(unit, clang_getCursorExtent(self.0), &mut tokens, &mut count);
            let all = (0..count as usize).map(|index| *tokens.add(index));
            let code = all.filter(|token| clang_getTokenKind(*token) != CXToken_Comment);
            let texts = code.map(|token| string(clang_getTokenSpelling(unit, token)));
            let texts = texts.map(|text| text.replace("\\\r\n", "").replace("\\\n", "")).collect();
            clang_disposeTokens(unit, tokens, count);
            texts
        }
    }

    /// Whether a `;` ends this function's declaration. With bodies skipped, libclang cannot say.
    pub fn is_prototype(self) -> bool {
        let end = unsafe { clang_getRangeEnd(clang_getCursorExtent(self.0)) };
        self.text_from(end).trim_ascii_start().starts_with(b";")
            && self.tokens().last().is_none_or(|last| last != "}")
    }

    /// libclang's own answer is about the macro's last definition, and is no once it is undefined.
    pub fn is_function_like(self) -> bool {
        let text = self.text_from(unsafe { clang_getCursorLocation(self.0) });
        text.get(self.name().len()) == Some(&b'(')
    }

    /// The rest of the file that `location` is in.
    fn text_from(self, location: CXSourceLocation) -> &'u [u8] {
        let (mut file, mut offset, mut size) = (null_mut(), 0, 0);
        unsafe {
            clang_getExpansionLocation(location, &mut file, null_mut(), null_mut(), &mut offset);
            if file.is_null() {
                return &[];
            }
            let text =
                clang_getFileContents(clang_Cursor_getTranslationUnit(self.0), file, &mut size);
            let text: &[u8] =
                if text.is_null() { &[] } else { std::slice::from_raw_parts(text.cast(), size) };
            text.get(offset as usize..).unwrap_or_default()
        }
    }
}

impl<'u> Type<'u> {
    calls! {
        spelling: clang_getTypeSpelling -> String;
        canonical: clang_getCanonicalType -> Type<'u>;
        declaration: clang_getTypeDeclaration -> Option<Cursor<'u>>;
        pointee: clang_getPointeeType -> Type<'u>;
        element: clang_getArrayElementType -> Type<'u>;
        named: clang_Type_getNamedType -> Type<'u>;
        result: clang_getResultType -> Type<'u>;
        length: clang_getArraySize -> Option<u64>;
        size: clang_Type_getSizeOf -> Option<u64>;
        align: clang_Type_getAlignOf -> Option<u64>;
        is_const: clang_isConstQualifiedType -> bool;
        is_volatile: clang_isVolatileQualifiedType -> bool;
        is_restrict: clang_isRestrictQualifiedType -> bool;
        is_variadic: clang_isFunctionTypeVariadic -> bool;
        is_pod: clang_isPODType -> bool;
        convention: clang_getFunctionTypeCallingConv -> c_int;
        exception_kind: clang_getExceptionSpecificationType -> c_int;
    }

    pub fn kind(self) -> CXTypeKind {
        self.0.kind
    }

    pub fn parameters(self) -> Vec<Self> {
        let count = unsafe { clang_getNumArgTypes(self.0) }.max(0) as c_uint;
        (0..count).map(|index| unsafe { clang_getArgType(self.0, index) }.convert()).collect()
    }

    /// Of a class template's instance. An argument that is no type is `None`.
    pub fn arguments(self) -> Vec<Option<Self>> {
        let count = unsafe { clang_Type_getNumTemplateArguments(self.0) }.max(0) as c_uint;
        let argument = |index| unsafe { clang_Type_getTemplateArgumentAsType(self.0, index) };
        (0..count)
            .map(argument)
            .map(|raw| (raw.kind != CXType_Invalid).then(|| raw.convert()))
            .collect()
    }

    /// Unlike a cursor's children, these exist for a template's instance too.
    pub fn fields(self) -> Vec<Cursor<'u>> {
        extern "C" fn add(field: CXCursor, list: CXClientData) -> CXVisitorResult {
            unsafe { (*list.cast::<Vec<Cursor>>()).push(field.convert()) };
            CXVisit_Continue
        }
        let mut list: Vec<Cursor> = Vec::new();
        unsafe { clang_Type_visitFields(self.0, add, (&raw mut list).cast()) };
        list
    }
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
