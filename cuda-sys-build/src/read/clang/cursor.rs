//! libclang's cursors and types.

use std::ffi::{c_int, c_uint};
use std::marker::PhantomData;
use std::ptr::null_mut;

use clang_sys::*;

use super::{Location, TranslationUnit, string};

#[derive(Clone, Copy, Debug)]
pub enum Number {
    Integer(i128),
    Float(f64),
}

/// A declaration, an expression or a macro's definition.
#[derive(Clone, Copy)]
pub struct Cursor<'u>(CXCursor, PhantomData<&'u TranslationUnit>);

/// A type as libclang has it. The model's is `Type`.
#[derive(Clone, Copy)]
pub struct Ty<'u>(CXType, PhantomData<&'u TranslationUnit>);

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
    CXType => Ty<'u>: |raw| Ty(raw, PhantomData);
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
        ty: clang_getCursorType -> Ty<'u>;
        aliased: clang_getTypedefDeclUnderlyingType -> Ty<'u>;
        integer_type: clang_getEnumDeclIntegerType -> Ty<'u>;
        first: clang_getCanonicalCursor -> Cursor<'u>;
        parent: clang_getCursorSemanticParent -> Option<Cursor<'u>>;
        lexical_parent: clang_getCursorLexicalParent -> Option<Cursor<'u>>;
        storage_class: clang_Cursor_getStorageClass -> c_int;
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
        is_defaulted: clang_CXXMethod_isDefaulted -> bool;
        is_default_constructor: clang_CXXConstructor_isDefaultConstructor -> bool;
        is_copy_constructor: clang_CXXConstructor_isCopyConstructor -> bool;
        is_move_constructor: clang_CXXConstructor_isMoveConstructor -> bool;
        is_virtual: clang_CXXMethod_isVirtual -> bool;
        is_virtual_base: clang_isVirtualBase -> bool;
        is_static: clang_CXXMethod_isStatic -> bool;
        is_const: clang_CXXMethod_isConst -> bool;
        is_abstract: clang_CXXRecord_isAbstract -> bool;
        is_mutable: clang_CXXField_isMutable -> bool;
        bit_offset: clang_Cursor_getOffsetOfField -> Option<u64>;
        bit_width: clang_getFieldDeclBitWidth -> Option<u32>;
        template_argument_count: clang_Cursor_getNumTemplateArguments -> Option<u32>;
        signed_value: clang_getEnumConstantDeclValue -> i64;
        unsigned_value: clang_getEnumConstantDeclUnsignedValue -> u64;
    }

    pub fn kind(self) -> CXCursorKind {
        self.0.kind
    }

    pub(super) fn new(raw: CXCursor) -> Self {
        raw.convert()
    }

    /// Where its name is.
    pub fn location(self) -> Location<'u> {
        Location::of(unsafe { clang_getCursorLocation(self.0) })
    }

    pub fn start(self) -> Location<'u> {
        Location::of(unsafe { clang_getRangeStart(clang_getCursorExtent(self.0)) })
    }

    /// For a function, this is before its body, which was skipped.
    pub fn end(self) -> Location<'u> {
        Location::of(unsafe { clang_getRangeEnd(clang_getCursorExtent(self.0)) })
    }

    /// If it is deprecated: the message, which may be empty.
    pub fn deprecation(self) -> Option<String> {
        (self.availability() == CXAvailability_Deprecated).then(|| unsafe {
            let mut message = CXString::default();
            let (flag, text, platforms) = (null_mut(), null_mut(), null_mut());
            clang_getCursorPlatformAvailability(
                self.0,
                flag,
                &mut message,
                flag,
                text,
                platforms,
                0,
            );
            string(message)
        })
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

    /// Its children, each followed by its own descendants.
    pub fn descendants(self) -> Vec<Self> {
        let with_own = |child: Self| [child].into_iter().chain(child.descendants());
        self.children().into_iter().flat_map(with_own).collect()
    }

    /// A declaration as the compiler has it, after the preprocessor.
    pub fn printed(self) -> String {
        unsafe { clang_getCursorPrettyPrinted(self.0, std::ptr::null_mut()) }.convert()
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

    /// Of a function or of a function template.
    pub fn any_parameters(self) -> Vec<Self> {
        match self.kind() {
            CXCursor_FunctionTemplate => self.children_of(&[CXCursor_ParmDecl]),
            _ => self.parameters(),
        }
    }

    /// The declarations that a `using` declaration brings.
    pub fn brought(self) -> Vec<Self> {
        let Some(set) = self.referenced() else { return Vec::new() };
        let count = unsafe { clang_getNumOverloadedDecls(set.0) };
        (0..count).map(|index| unsafe { clang_getOverloadedDecl(set.0, index) }.convert()).collect()
    }

    /// One template argument of a function's instance, if it is a type.
    pub fn type_argument(self, index: u32) -> Option<Ty<'u>> {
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

    /// Whether a `;` or a `,` ends this function's declaration. With bodies skipped, libclang cannot say.
    pub fn is_prototype(self) -> bool {
        matches!(self.text_from(self.end()).trim_ascii_start(), [b';' | b',', ..])
            && !self.ends_with_brace()
    }

    /// True of a function that a macro has made, and of one whose body libclang has kept.
    pub fn ends_with_brace(self) -> bool {
        let end = Location::written_at(unsafe { clang_getRangeEnd(clang_getCursorExtent(self.0)) });
        self.text_from(Location { offset: end.offset.saturating_sub(1), ..end }).starts_with(b"}")
    }

    /// libclang's own answer is about the macro's last definition, and is no once it is undefined.
    pub fn is_function_like(self) -> bool {
        self.text_from(self.location()).get(self.name().len()) == Some(&b'(')
    }

    /// The source text within its extent.
    pub fn text(self) -> &'u [u8] {
        let (start, end) = (self.start(), self.end());
        let length = end.offset.saturating_sub(start.offset) as usize;
        self.text_from(start).get(..length).unwrap_or_default()
    }

    /// The rest of the file that `location` is in.
    pub fn text_from(self, location: Location<'u>) -> &'u [u8] {
        let unit = unsafe { clang_Cursor_getTranslationUnit(self.0) };
        let text = location.file.map(|file| file.text(unit)).unwrap_or_default();
        text.get(location.offset as usize..).unwrap_or_default()
    }
}

impl<'u> Ty<'u> {
    calls! {
        spelling: clang_getTypeSpelling -> String;
        canonical: clang_getCanonicalType -> Ty<'u>;
        declaration: clang_getTypeDeclaration -> Option<Cursor<'u>>;
        pointee: clang_getPointeeType -> Ty<'u>;
        element: clang_getArrayElementType -> Ty<'u>;
        named: clang_Type_getNamedType -> Ty<'u>;
        result: clang_getResultType -> Ty<'u>;
        length: clang_getArraySize -> Option<u64>;
        size: clang_Type_getSizeOf -> Option<u64>;
        align: clang_Type_getAlignOf -> Option<u64>;
        is_const: clang_isConstQualifiedType -> bool;
        is_volatile: clang_isVolatileQualifiedType -> bool;
        is_restrict: clang_isRestrictQualifiedType -> bool;
        is_variadic: clang_isFunctionTypeVariadic -> bool;
        is_pod: clang_isPODType -> bool;
        convention: clang_getFunctionTypeCallingConv -> c_int;
        reference_qualifier: clang_Type_getCXXRefQualifier -> c_int;
        exception_kind: clang_getExceptionSpecificationType -> c_int;
    }

    pub fn kind(self) -> CXTypeKind {
        self.0.kind
    }

    /// Within one parse, two types have the same only if `clang_equalTypes` holds for them.
    pub fn identity(self) -> usize {
        self.0.data[0].addr()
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
