//! Describes each traced function's parameters to the tracer, in the terms of `src/schema.rs`.
//!
//! CUPTI declares a struct of parameters for each version of a function. This reads bindgen's
//! output for those, applies `rules.rs`, and writes the tracer's tables as Rust source. So a
//! `String` that a function here returns is an expression, such as `Type::Pointer(&Type::Float,
//! None)`. Sizes and offsets are expressions too, which rustc works out for the target.

use std::cell::RefCell;
use std::collections::BTreeMap;

use cuda_sys_trace_format::functions::{Action, Origin, family};
use cuda_sys_trace_format::{ROWS, row_of};
use quote::ToTokens;
use syn::{Fields, ForeignItem, ImplItem, Item, ReturnType, Type};

use crate::rules::{self, has};

const DRIVER_ID: &str = "CUPTI_DRIVER_TRACE_CBID_";

/// The name and the type of each member of a struct or a union.
type Members<'a> = Vec<(String, &'a Type)>;

/// The items that bindgen wrote, by name.
#[derive(Default)]
struct Bindings<'a> {
    aliases: BTreeMap<String, &'a Type>,
    /// The enum behind each other name for one.
    renames: BTreeMap<String, String>,
    /// The enumerators of each enum.
    enums: BTreeMap<String, Vec<String>>,
    structs: BTreeMap<String, Members<'a>>,
    unions: BTreeMap<String, Members<'a>>,
    functions: BTreeMap<String, &'a syn::Signature>,
    /// The structs whose fields are being described. A pointer back to one is not followed.
    enclosing: RefCell<Vec<String>>,
}

/// The field whose type is being described.
#[derive(Clone, Copy)]
struct Place<'a> {
    /// The function whose parameter it is. It is empty for a member of any other struct.
    function: &'a str,
    /// The struct or union that it is in.
    record: &'a str,
    field: &'a str,
}

/// Mirrors the tracer's `schema::Role`, and is written by its variants' names.
#[derive(PartialEq, Debug)]
enum Role {
    In,
    Out,
    Exchanged,
    Capacity,
}

/// The tracer's tables, as Rust source.
pub fn generate(items: &[Item]) -> String {
    let bindings = Bindings::new(items);
    let ids = |name: &str| bindings.enums[&bindings.resolve(name)].iter();
    let functions = ids("CUpti_runtime_api_trace_cbid").filter_map(|id| bindings.of_runtime(id));
    let decoded = ids("CUpti_driver_api_trace_cbid").filter_map(|id| bindings.of_driver(id));
    let named = ids("CUpti_driver_api_trace_cbid").filter(|id| {
        let name = id.trim_start_matches(DRIVER_ID);
        rules::DRIVER_BY_NAME.split(' ').any(|start| name.starts_with(start))
    });
    let named = named.map(|id| {
        format!("(c::CUpti_driver_api_trace_cbid::{id}.0, {:?})", id.trim_start_matches(DRIVER_ID))
    });
    let kernels = ids("CUpti_driver_api_trace_cbid").filter_map(|id| bindings.kernel_parameter(id));
    let enums = bindings.enums.iter().filter(|(name, _)| !name.starts_with("CUpti"));
    let enums = enums.map(|(name, values)| {
        let values = values.iter().map(|value| format!("(c::{name}::{value}.0 as _, {value:?})"));
        format!("pub static {name}: &[(i32, &str)] = &[{}];\n", list(values))
    });
    format!(
        "pub static RUNTIME_FUNCTIONS: &[Function] = &[{}];
         pub static DRIVER_FUNCTIONS: &[Function] = &[{}];
         pub static DRIVER_BY_NAME: &[(u32, &str)] = &[{}];
         pub static KERNEL_PARAMETERS: &[KernelParameter] = &[{}];\n{}",
        list(functions),
        list(decoded),
        list(named),
        list(kernels),
        enums.collect::<String>()
    )
}

/// A row of a table of functions.
fn entry(id: &str, name: &str, has_status: bool, fields: &str) -> String {
    let index = ROWS.iter().position(|row| row.function == family(name));
    let row = index.map_or("None".to_owned(), |index| format!("Some(&ROWS[{index}])"));
    format!(
        "Function {{ id: c::{id}.0, name: {name:?}, row: {row}, has_status: {has_status}, fields: &[{fields}] }}"
    )
}

/// A `Case` of a `Type::Choice`. `tag` is the path of an enumerator, or `None` for any value.
fn case(tag: Option<&str>, member: &str, ty: &str) -> String {
    let tag = tag.map_or("None".to_owned(), |tag| format!("Some(c::{tag}.0 as _)"));
    format!("Case {{ tag: {tag}, member: {member:?}, ty: {ty} }}")
}

fn pointer_to(ty: &str) -> String {
    format!("Type::Pointer(&{ty}, None)")
}

/// Which way a field's value goes. `described` is the `Type` that it has been given.
fn role(ty: &Type, described: &str, place: Place) -> Role {
    let Place { function, field, .. } = place;
    let is_writable =
        text(ty).starts_with("* mut") && !function.is_empty() && !rules::is_input(function, field);
    let is_followed = described.starts_with("Type::Pointer") || field == "pciBusId";
    match field {
        _ if !is_writable || !is_followed => Role::In,
        "mode" => Role::Exchanged,
        _ if has(rules::CAPACITIES, field) => Role::Capacity,
        _ => Role::Out,
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(",\n")
}

fn text(syntax: &impl ToTokens) -> String {
    syntax.to_token_stream().to_string()
}

/// The last word of a path, or nothing.
fn name_of(ty: &Type) -> String {
    match ty {
        Type::Path(path) => path.path.segments.last().map(|last| last.ident.to_string()),
        _ => None,
    }
    .unwrap_or_default()
}

impl<'a> Bindings<'a> {
    fn new(items: &'a [Item]) -> Self {
        let mut all = Self::default();
        let members = |fields: &'a syn::FieldsNamed| -> Members<'a> {
            fields.named.iter().map(|field| (text(&field.ident), &field.ty)).collect()
        };
        for item in items {
            match item {
                Item::Type(item) => drop(all.aliases.insert(item.ident.to_string(), &item.ty)),
                Item::Union(item) => {
                    all.unions.insert(item.ident.to_string(), members(&item.fields));
                }
                Item::Struct(syn::ItemStruct { ident, fields: Fields::Named(fields), .. }) => {
                    all.structs.insert(ident.to_string(), members(fields));
                }
                // `self :: cudaError as cudaError_t`
                Item::Use(item) => {
                    if let [.., old, "as", new] = *Vec::from_iter(text(&item.tree).split(' ')) {
                        all.renames.insert(new.to_owned(), old.to_owned());
                    }
                }
                Item::Impl(item) => {
                    for member in &item.items {
                        if let ImplItem::Const(constant) = member {
                            let values = all.enums.entry(name_of(&item.self_ty)).or_default();
                            values.push(constant.ident.to_string());
                        }
                    }
                }
                Item::ForeignMod(block) => {
                    if let Some(ForeignItem::Fn(function)) = block.items.first() {
                        all.functions.insert(function.sig.ident.to_string(), &function.sig);
                    }
                }
                _ => {}
            }
        }
        all
    }

    /// The name behind any aliases.
    fn resolve(&self, name: &str) -> String {
        match (self.renames.get(name), self.aliases.get(name)) {
            (Some(other), _) => self.resolve(other),
            (_, Some(ty @ Type::Path(_))) => self.resolve(&name_of(ty)),
            _ => name.to_owned(),
        }
    }

    /// The row for one of CUPTI's ids, such as `CUPTI_RUNTIME_TRACE_CBID_cudaMalloc_v3020`.
    fn of_runtime(&self, id: &str) -> Option<String> {
        let versioned = id.strip_prefix("CUPTI_RUNTIME_TRACE_CBID_")?;
        let name = versioned.rsplit_once("_v")?.0;
        let function = family(name);
        let record = &format!("{versioned}_params_st");
        let signature = self.functions.get(function);
        let fields = match self.structs.get(record) {
            Some(_) => self.fields(function, record),
            None if signature?.inputs.is_empty() => String::new(),
            None => return None,
        };
        let has_status = signature.is_none_or(
            |signature| matches!(&signature.output, ReturnType::Type(_, ty) if name_of(ty) == "cudaError_t"),
        );
        Some(entry(&format!("CUpti_runtime_api_trace_cbid::{id}"), name, has_status, &fields))
    }

    /// The same for the driver, if `rules::DRIVER` has the function.
    fn of_driver(&self, id: &str) -> Option<String> {
        let name = id.strip_prefix(DRIVER_ID)?;
        let function = family(name);
        if !has(rules::DRIVER, function) {
            return None;
        }
        let record = &format!("{name}_params_st");
        // CUPTI declares no struct for a function without parameters.
        let fields = self.structs.get(record).map(|_| self.fields(function, record));
        let id = format!("CUpti_driver_api_trace_cbid::{id}");
        Some(entry(&id, name, true, &fields.unwrap_or_default()))
    }

    /// Where a driver function's parameters name a kernel.
    fn kernel_parameter(&self, id: &str) -> Option<String> {
        let record = format!("{}_params_st", id.strip_prefix(DRIVER_ID)?);
        self.structs.get(&record)?.iter().find_map(|(field, ty)| {
            let holder = match ty {
                Type::Ptr(pointer) => match &*name_of(&pointer.elem) {
                    "CUDA_KERNEL_NODE_PARAMS" => "KernelNode",
                    "CUgraphNodeParams" => "AnyNode",
                    _ => return None,
                },
                _ if has("CUfunction CUkernel", &name_of(ty)) => "Handle",
                _ => return None,
            };
            Some(format!(
                "KernelParameter {{ id: c::CUpti_driver_api_trace_cbid::{id}.0, offset: offset_of!(c::{record}, {field}), holder: Holder::{holder} }}"
            ))
        })
    }

    /// The `Field`s of a struct, without its padding and reserved space.
    fn fields(&self, function: &str, record: &str) -> String {
        let shown = self.structs[record].iter().filter(|(field, _)| {
            !field.contains("reserved") && !has("pad padding", field.trim_start_matches('_'))
        });
        self.enclosing.borrow_mut().push(record.to_owned());
        let fields =
            list(shown.map(|(field, ty)| self.field(ty, Place { function, record, field })));
        self.enclosing.borrow_mut().pop();
        fields
    }

    fn field(&self, ty: &Type, place: Place) -> String {
        let Place { function, record, field } = place;
        let mut described = self.special(ty, place).unwrap_or_else(|| self.describe(ty, place));
        let role = role(ty, &described, place);
        // This function writes its other outputs only during a capture.
        if function == "cudaStreamGetCaptureInfo" && role == Role::Out && !field.contains("Status")
        {
            let tag =
                self.neighbour(place, "captureStatus_out pCaptureStatus").expect("it has one");
            let active = Some("cudaStreamCaptureStatus::cudaStreamCaptureStatusActive");
            described = format!("Type::Choice(&{tag}, &[{}])", case(active, "", &described));
        }
        let name = if field.starts_with("__bindgen") { "" } else { field.trim_end_matches('_') };
        format!(
            "Field {{ name: {name:?}, offset: offset_of!(c::{record}, {field}), role: Role::{role:?}, ty: {described} }}"
        )
    }

    /// The first other field of the same struct that has one of these names.
    fn find(&self, place: Place, names: &str) -> Option<&(String, &'a Type)> {
        let mut members = self.structs.get(place.record)?.iter();
        members.find(|(field, _)| field != place.field && has(names, field))
    }

    /// That other field as a `Field`, for a type that depends on it.
    fn neighbour(&self, place: Place, names: &str) -> Option<String> {
        let (field, ty) = self.find(place, names)?;
        let (record, ty) = (place.record, self.describe(ty, Place { field, ..place }));
        let role = if has(rules::CAPACITIES, field) { Role::Capacity } else { Role::In };
        Some(format!(
            "Field {{ name: \"\", offset: offset_of!(c::{record}, {field}), role: Role::{role:?}, ty: {ty} }}"
        ))
    }

    /// The `Type` of a field whose C type does not say what it is. Most are `void *`.
    fn special(&self, ty: &Type, place: Place) -> Option<String> {
        let Place { function, field, .. } = place;
        if has(rules::OPAQUE, field) || function == "cudaMemRangeGetAttributes" && field == "data" {
            return Some("Type::OpaquePointer".to_owned());
        }
        if field == "f" && function.starts_with("cuLaunch") {
            return Some("Type::Kernel".to_owned());
        }
        if !text(ty).ends_with("c_void") && !text(ty).ends_with("CUdeviceptr") {
            return None;
        }
        if let Some(Action::Allocates(origin)) = row_of(function).map(|row| row.action) {
            let allocation = self.allocation(origin, place)?;
            // The program passes the address of memory that it registers, and gets back any other.
            let is_passed = origin == Origin::Registered;
            return Some(if is_passed { allocation } else { pointer_to(&allocation) });
        }
        Some(match field {
            "func" | "entryFuncAddr" | "symbolPtr" => "Type::Kernel".to_owned(),
            "args" | "kernelParams" => "Type::Arguments".to_owned(),
            "symbol" => "Type::Handle(\"symbol\")".to_owned(),
            "extra" => "Type::ArgumentBuffer".to_owned(),
            "dptr" => self.allocation(Origin::Pool, place)?,
            "dptr_out" => pointer_to("Type::Address"),
            "data" => pointer_to(&format!("Type::Words(&{})", self.neighbour(place, "dataSize")?)),
            "value" if function.contains("GraphMem") => pointer_to("Type::Unsigned(8)"),
            "value" if function.contains("MemPool") => pointer_to(&self.pool_attribute(place)?),
            _ => return None,
        })
    }

    fn allocation(&self, origin: Origin, place: Place) -> Option<String> {
        let size = self.neighbour(place, "size bytesize")?;
        Some(format!("Type::Allocation(Origin::{origin:?}, &{size})"))
    }

    /// The value of a memory pool's attribute, whose type depends on the attribute.
    fn pool_attribute(&self, place: Place) -> Option<String> {
        let cases = self.enums["cudaMemPoolAttr"].iter().filter_map(|name| {
            let is_size = ["Threshold", "Current", "High"].iter().any(|end| name.ends_with(end));
            let ty = match name.contains("Reuse") {
                true => "Type::Signed(4)",
                false => is_size.then_some("Type::Unsigned(8)")?,
            };
            Some(case(Some(&format!("cudaMemPoolAttr::{name}")), "", ty))
        });
        Some(format!("Type::Choice(&{}, &[{}])", self.neighbour(place, "attr")?, list(cases)))
    }

    /// The `Type` that follows from a C type.
    fn describe(&self, ty: &Type, place: Place) -> String {
        match ty {
            Type::Array(array) => match (&*name_of(&array.elem), text(&array.len)) {
                ("c_char", length) if place.field == "name" => {
                    format!("Type::Characters({length})")
                }
                ("c_char", _) => "Type::Opaque".to_owned(),
                (_, length) => {
                    format!("Type::Array(&{}, {length})", self.describe(&array.elem, place))
                }
            },
            Type::Ptr(pointer) => self.pointer(&pointer.elem, place),
            _ => self.named(&name_of(ty), place),
        }
    }

    fn pointer(&self, target: &Type, place: Place) -> String {
        let name = name_of(target);
        match &*name {
            "c_void" => return "Type::Address".to_owned(),
            "c_char" => return "Type::Text".to_owned(),
            "CUkern_st" => return "Type::Kernel".to_owned(),
            _ if self.enclosing.borrow().contains(&self.resolve(&name)) => {
                return "Type::OpaquePointer".to_owned();
            }
            _ => {}
        }
        // bindgen gives this member to a struct that C only declares.
        if self.structs.get(&name).is_some_and(|members| members[0].0 == "_unused") {
            return handle(&name);
        }
        // In `T **dependencies_out`, the inner pointer is the array.
        let is_outer = place.field.ends_with("_out") && matches!(target, Type::Ptr(_));
        let lengths =
            rules::LENGTHS.iter().find(|(arrays, _)| has(arrays, place.field) && !is_outer);
        let length = lengths.and_then(|(_, lengths)| self.neighbour(place, lengths));
        let length = length.map_or("None".to_owned(), |field| format!("Some(&{field})"));
        format!("Type::Pointer(&{}, {length})", self.describe(target, place))
    }

    fn named(&self, name: &str, place: Place) -> String {
        if rules::HANDLES.iter().any(|(ty, _)| *ty == name) {
            return handle(name);
        }
        if name == "CUdeviceptr" {
            return "Type::Address".to_owned();
        }
        if let Some(ty) = self.aliases.get(name) {
            return self.describe(ty, place);
        }
        let name = &self.resolve(name);
        match &**name {
            "Option" => "Type::Callback".to_owned(),
            "f32" => "Type::Float".to_owned(),
            "usize" => "Type::Unsigned(size_of::<usize>())".to_owned(),
            _ if name.starts_with("c_u") => {
                format!("Type::Unsigned(size_of::<std::ffi::{name}>())")
            }
            _ if name.starts_with("c_") => format!("Type::Signed(size_of::<std::ffi::{name}>())"),
            _ if self.enums.contains_key(name) => format!("Type::Enum({name})"),
            _ if self.structs.contains_key(name) => {
                format!("Type::Record(size_of::<c::{name}>(), &[{}])", self.fields("", name))
            }
            _ => self.union(name, place).unwrap_or("Type::Opaque".to_owned()),
        }
    }

    /// A union as a `Type::Choice`, if the struct around it has a tag.
    fn union(&self, name: &str, place: Place) -> Option<String> {
        let tags = self.resolve(&name_of(self.find(place, rules::TAGS)?.1));
        let (members, enumerators) = (self.unions.get(name)?, self.enums.get(&tags)?);
        let mut cases = Vec::new();
        for (field, ending) in rules::MEMBERS {
            let Some((_, ty)) = members.iter().find(|(member, _)| member == field) else {
                continue;
            };
            let ty = self.describe(ty, Place { function: "", record: name, field });
            let chosen = enumerators.iter().filter(|enumerator| rules::selects(enumerator, ending));
            let paths = chosen.map(|enumerator| format!("{tags}::{enumerator}"));
            cases.extend(paths.map(|path| case(Some(&path), field, &ty)));
            cases.extend((*ending == "*").then(|| case(None, field, &ty)));
        }
        let tag = self.neighbour(place, rules::TAGS)?;
        Some(format!("Type::Choice(&{tag}, &[{}])", cases.join(", ")))
    }
}

/// The `Type` of a handle. Unless `rules::HANDLES` names its kind, `CUstream_st` gives `stream`.
fn handle(ty: &str) -> String {
    let plain = ty.trim_start_matches("CU").trim_start_matches("cuda").trim_end_matches("_st");
    let plain = plain[..1].to_lowercase() + &plain[1..];
    let kind =
        rules::HANDLES.iter().find(|(name, _)| *name == ty).map_or(&*plain, |(_, kind)| kind);
    format!("Type::Handle({kind:?})")
}
