//! Describes each traced function's parameters to the tracer, in the terms of `tracer/schema.rs`.
//!
//! CUPTI declares a struct of parameters for each version of a function. Sizes and offsets are
//! written as expressions over those bindings, so rustc works them out for the target.

use std::cell::RefCell;
use std::collections::BTreeMap;

use quote::ToTokens;
use syn::{Fields, ForeignItem, ImplItem, Item, ReturnType, Type};

use crate::rules::{self, has};

const DRIVER_ID: &str = "CUPTI_DRIVER_TRACE_CBID_";

type Members<'a> = Vec<(String, &'a Type)>;

#[derive(Default)]
struct Bindings<'a> {
    aliases: BTreeMap<String, &'a Type>,
    /// The other names of enums.
    renames: BTreeMap<String, String>,
    enums: BTreeMap<String, Vec<String>>,
    structs: BTreeMap<String, Members<'a>>,
    unions: BTreeMap<String, Members<'a>>,
    functions: BTreeMap<String, &'a syn::Signature>,
    /// The structs whose fields are being described. A pointer back to one is not followed.
    enclosing: RefCell<Vec<String>>,
}

/// A field, and the struct that it is in. `function` is empty unless that holds parameters.
#[derive(Clone, Copy)]
struct Place<'a> {
    function: &'a str,
    record: &'a str,
    field: &'a str,
}

pub fn generate(items: &[Item]) -> String {
    let bindings = Bindings::new(items);
    let ids = |name: &str| bindings.enums[&bindings.resolve(name)].iter();
    let functions = ids("CUpti_runtime_api_trace_cbid").filter_map(|id| bindings.of_runtime(id));
    let decoded = ids("CUpti_driver_api_trace_cbid").filter_map(|id| bindings.of_driver(id));
    let named = ids("CUpti_driver_api_trace_cbid").filter(|id| {
        let name = id.trim_start_matches(DRIVER_ID);
        rules::DRIVER_BY_NAME.split(' ').any(|start| name.starts_with(start))
    });
    let named = named.map(|id| format!("c::CUpti_driver_api_trace_cbid::{id}.0"));
    let kernels = ids("CUpti_driver_api_trace_cbid").filter_map(|id| bindings.kernel_place(id));
    let enums = bindings.enums.iter().filter(|(name, _)| !name.starts_with("CUpti"));
    let enums = enums.map(|(name, values)| {
        let values = values.iter().map(|value| format!("(c::{name}::{value}.0 as _, {value:?})"));
        format!("pub static {name}: &[(i32, &str)] = &[{}];\n", list(values))
    });
    format!(
        "pub static FUNCTIONS: &[Function] = &[{}];
         pub static DRIVER_FUNCTIONS: &[Function] = &[{}];
         pub static DRIVER_BY_NAME: &[u32] = &[{}];
         pub static KERNELS: &[KernelParameter] = &[{}];\n{}",
        list(functions),
        list(decoded),
        list(named),
        list(kernels),
        enums.collect::<String>()
    )
}

/// A row of a table of functions.
fn entry(id: &str, name: &str, has_status: bool, fields: &str) -> String {
    let family = name.split('_').next().unwrap_or(name);
    let (creates, releases) = (rules::creates(family), rules::releases(family));
    format!(
        "Function {{ id: c::{id}.0, name: {name:?}, family: {family:?}, creates: {creates}, \
         releases: {releases}, has_status: {has_status}, fields: &[{fields}] }}"
    )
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

    fn resolve(&self, name: &str) -> String {
        match (self.renames.get(name), self.aliases.get(name)) {
            (Some(other), _) => self.resolve(other),
            (_, Some(ty @ Type::Path(_))) => self.resolve(&name_of(ty)),
            _ => name.to_owned(),
        }
    }

    fn of_runtime(&self, id: &str) -> Option<String> {
        let versioned = id.strip_prefix("CUPTI_RUNTIME_TRACE_CBID_")?;
        let name = versioned.rsplit_once("_v")?.0;
        // Without `_ptsz` or `_v2`.
        let function = name.split('_').next()?;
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

    fn of_driver(&self, id: &str) -> Option<String> {
        let name = id.strip_prefix(DRIVER_ID)?;
        let function = name.split('_').next().filter(|function| has(rules::DRIVER, function))?;
        let record = &format!("{name}_params_st");
        // CUPTI declares no struct for a function without parameters.
        let fields = self.structs.get(record).map(|_| self.fields(function, record));
        let id = format!("CUpti_driver_api_trace_cbid::{id}");
        Some(entry(&id, name, true, &fields.unwrap_or_default()))
    }

    /// Where a driver function's parameters name a kernel.
    fn kernel_place(&self, id: &str) -> Option<String> {
        let record = format!("{}_params_st", id.strip_prefix(DRIVER_ID)?);
        self.structs.get(&record)?.iter().find_map(|(field, ty)| {
            let holder = match ty {
                Type::Ptr(pointer) => match &*name_of(&pointer.elem) {
                    "CUDA_KERNEL_NODE_PARAMS" => "KernelNode",
                    "CUgraphNodeParams" => "Node",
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
        let is_input = has(rules::INPUTS[1], field)
            || has(rules::INPUTS[0], field) && !function.contains("Get")
            || has(rules::INPUTS[2], &format!("{function}.{field}"));
        let is_writable = text(ty).starts_with("* mut") && !is_input && !function.is_empty();
        let role = match field {
            _ if !is_writable || !described.starts_with("Type::Pointer") && field != "pciBusId" => {
                "In"
            }
            "mode" => "Exchanged",
            _ if has(rules::CAPACITIES, field) => "Capacity",
            _ => "Out",
        };
        // These are written only during a capture.
        if function == "cudaStreamGetCaptureInfo" && role == "Out" && !field.contains("Status") {
            let tag =
                self.neighbour(place, "captureStatus_out pCaptureStatus").expect("it has one");
            let active = "c::cudaStreamCaptureStatus::cudaStreamCaptureStatusActive.0 as _";
            described = format!("Type::Choice(&{tag}, &[(Some({active}), \"\", {described})])");
        }
        let name = if field.starts_with("__bindgen") { "" } else { field.trim_end_matches('_') };
        format!(
            "Field {{ name: {name:?}, offset: offset_of!(c::{record}, {field}), role: Role::{role}, ty: {described} }}"
        )
    }

    /// The first other field of the same struct that has one of these names.
    fn find(&self, place: Place, names: &str) -> Option<&(String, &'a Type)> {
        let mut members = self.structs.get(place.record)?.iter();
        members.find(|(field, _)| field != place.field && has(names, field))
    }

    fn neighbour(&self, place: Place, names: &str) -> Option<String> {
        let (field, ty) = self.find(place, names)?;
        let (record, ty) = (place.record, self.describe(ty, Place { field, ..place }));
        let role = if has(rules::CAPACITIES, field) { "Capacity" } else { "In" };
        Some(format!(
            "Field {{ name: \"\", offset: offset_of!(c::{record}, {field}), role: Role::{role}, ty: {ty} }}"
        ))
    }

    /// The untyped pointers that are more than an address.
    fn special(&self, ty: &Type, place: Place) -> Option<String> {
        let Place { function, field, .. } = place;
        let to = |ty: &str| format!("Type::Pointer(&{ty}, None)");
        let allocation = |origin: &str| {
            let size = self.neighbour(place, "size bytesize")?;
            Some(format!("Type::Allocation(Origin::{origin}, &{size})"))
        };
        if has(rules::OPAQUE, field) || function == "cudaMemRangeGetAttributes" && field == "data" {
            return Some("Type::OpaquePointer".to_owned());
        }
        if field == "f" && function.starts_with("cuLaunch") {
            return Some("Type::Kernel".to_owned());
        }
        if !text(ty).ends_with("c_void") && !text(ty).ends_with("CUdeviceptr") {
            return None;
        }
        if let Some((_, origin)) = rules::ALLOCATIONS.iter().find(|(names, _)| has(names, function))
        {
            let allocation = allocation(origin)?;
            return Some(if *origin == "Registered" { allocation } else { to(&allocation) });
        }
        Some(match field {
            "func" | "entryFuncAddr" | "symbolPtr" => "Type::Kernel".to_owned(),
            "args" | "kernelParams" => "Type::Arguments".to_owned(),
            "symbol" => "Type::Handle(\"symbol\")".to_owned(),
            "extra" => "Type::ArgumentBuffer".to_owned(),
            "dptr" => allocation("Device")?,
            "dptr_out" => to("Type::Address"),
            "data" => format!(
                "Type::Pointer(&Type::Words(&{}), None)",
                self.neighbour(place, "dataSize")?
            ),
            "value" if function.contains("GraphMem") => to("Type::Unsigned(8)"),
            "value" if function.contains("MemPool") => {
                let cases = self.enums["cudaMemPoolAttr"].iter().filter_map(|name| {
                    let is_wide =
                        ["Threshold", "Current", "High"].iter().any(|end| name.ends_with(end));
                    let ty = if name.contains("Reuse") {
                        "Signed(4)"
                    } else {
                        is_wide.then_some("Unsigned(8)")?
                    };
                    Some(format!("(Some(c::cudaMemPoolAttr::{name}.0 as _), \"\", Type::{ty})"))
                });
                to(&format!(
                    "Type::Choice(&{}, &[{}])",
                    self.neighbour(place, "attr")?,
                    list(cases)
                ))
            }
            _ => return None,
        })
    }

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
            let values = chosen.map(|enumerator| format!("Some(c::{tags}::{enumerator}.0 as _)"));
            let values = values.chain((*ending == "*").then(|| "None".to_owned()));
            cases.extend(values.map(|value| format!("({value}, {field:?}, {ty})")));
        }
        let tag = self.neighbour(place, rules::TAGS)?;
        Some(format!("Type::Choice(&{tag}, &[{}])", cases.join(", ")))
    }
}

fn handle(ty: &str) -> String {
    let plain = ty.trim_start_matches("CU").trim_start_matches("cuda").trim_end_matches("_st");
    let plain = plain[..1].to_lowercase() + &plain[1..];
    let kind =
        rules::HANDLES.iter().find(|(name, _)| *name == ty).map_or(&*plain, |(_, kind)| kind);
    format!("Type::Handle({kind:?})")
}
