//! Finds the types of kernels' parameters and of device variables in a program's debug information.
//!
//! nvcc compiles a host function for each kernel, with the same parameters, and a host variable for
//! each device variable. So the host's debug information has these types, even without `-G`.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::File;
use std::io::{self, Write};

use addr2line::gimli::{self, AttributeValue, EndianSlice, LittleEndian};
use cuda_sys_trace_format::{Declaration, Line, Seen, Value, signature};
use object::{Object, ObjectSection};

use super::dwarf::{Entry, Unit, children, layout_of, name_of, referent};
use crate::layout::Layout;

/// What a program has used. The names are as for `Value::Text`.
#[derive(Default)]
pub struct Used {
    /// The executables and libraries that have made calls.
    pub modules: BTreeSet<String>,
    /// The kernels' names, by the name of the host function that has their parameters.
    kernels: HashMap<String, String>,
    /// Whether each variable is `__managed__`.
    variables: HashMap<String, bool>,
}

/// The layouts as text, by name. They are `None` if two things of one name differ.
type Found<'a> = BTreeMap<&'a str, Option<String>>;

impl Used {
    pub fn add_kernel(&mut self, symbol: &str, name: &str) {
        let function = match symbol.starts_with("_Z") {
            true => format!("__device_stub_{symbol}"),
            false => symbol.to_owned(),
        };
        self.kernels.insert(function, name.to_owned());
    }

    /// Notes the variable of a line of data, if it has one.
    pub fn add_variable(&mut self, line: &str) {
        if !line.starts_with(' ') || !line.contains('"') {
            return;
        }
        if let Some(Line::Data(data)) = Line::parse(line)
            && let (Value::Text(name), Seen::Read { .. }) = (data.shown_memory(), &data.seen)
        {
            self.variables.insert(name.to_owned(), data.variable.is_some());
        }
    }

    /// Writes a line for each kernel and variable whose types are known.
    pub fn declare(&self, trace: &mut impl Write) -> io::Result<()> {
        let mut search = Search { used: self, kernels: Found::new(), variables: Found::new() };
        for module in &self.modules {
            // Debug information that cannot be read is like none, and the report says what is lost.
            search.module(module);
        }
        for (is_kernel, found) in [(true, search.kernels), (false, search.variables)] {
            for (name, types) in found {
                let Some(types) = &types else { continue };
                writeln!(trace, "{}", Line::Declaration(Declaration { is_kernel, name, types }))?;
            }
        }
        Ok(())
    }
}

struct Search<'a> {
    used: &'a Used,
    kernels: Found<'a>,
    variables: Found<'a>,
}

impl Search<'_> {
    fn module(&mut self, path: &str) -> Option<()> {
        // SAFETY: the program has just run from this file, and nothing is meant to change it now.
        let bytes = unsafe { memmap2::Mmap::map(&File::open(path).ok()?) }.ok()?;
        let file = object::File::parse(&*bytes).ok()?;
        let load = |id: gimli::SectionId| match file.section_by_name(id.name()) {
            Some(section) => section.uncompressed_data(),
            None => Ok(Cow::Borrowed(&[][..])),
        };
        let sections = gimli::DwarfSections::load(load).ok()?;
        let dwarf = sections.borrow(|section| EndianSlice::new(section, LittleEndian));
        let mut headers = dwarf.units();
        while let Some(header) = headers.next().ok()? {
            let unit = dwarf.unit(header).ok()?;
            let root = unit.entry(unit.header.root_offset()).ok()?;
            let rust = AttributeValue::Language(gimli::DW_LANG_Rust);
            if root.attr_value(gimli::DW_AT_language) != Some(rust) {
                self.scope(unit.unit_ref(&dwarf), &root, "");
            }
        }
        Some(())
    }

    /// Goes through a file or a namespace. `prefix` is such as `ns::`.
    fn scope(&mut self, unit: Unit, scope: &Entry, prefix: &str) {
        for entry in children(unit, scope) {
            let name = name_of(unit, &entry);
            match entry.tag() {
                gimli::DW_TAG_namespace => {
                    let name = name.unwrap_or("(anonymous namespace)");
                    self.scope(unit, &entry, &format!("{prefix}{name}::"));
                }
                gimli::DW_TAG_subprogram => self.function(unit, &entry, name.unwrap_or_default()),
                gimli::DW_TAG_variable => {
                    self.variable(unit, &entry, &format!("{prefix}{}", name.unwrap_or_default()));
                }
                _ => {}
            }
        }
    }

    fn function(&mut self, unit: Unit, entry: &Entry, function: &str) {
        let Some(name) = self.used.kernels.get(function) else { return };
        let is_extern_c =
            entry.has_attr(gimli::DW_AT_external) && !entry.has_attr(gimli::DW_AT_linkage_name);
        if function == name && !is_extern_c {
            return;
        }
        let written = signature::parameter_types(name).unwrap_or_default();
        let mut layouts = Vec::new();
        for parameter in children(unit, entry) {
            if parameter.tag() != gimli::DW_TAG_formal_parameter {
                continue;
            }
            // The host function takes a reference where the kernel takes a struct.
            let is_reference = written.get(layouts.len()).is_some_and(|it| it.ends_with('&'));
            let holder = referent(unit, &parameter).filter(|_| !is_reference);
            let layout = layout_of(unit, &holder.unwrap_or(parameter));
            layouts.push(layout.unwrap_or(Layout::UNKNOWN).to_string());
        }
        add(&mut self.kernels, name, layouts.join(" "));
    }

    fn variable(&mut self, unit: Unit, entry: &Entry, name: &str) {
        let Some((name, is_managed)) = self.used.variables.get_key_value(name) else { return };
        // The host has a pointer in place of a managed variable.
        let text = match (layout_of(unit, entry), is_managed) {
            (Some(Layout::Pointer(Some(target))), true) => target.to_string(),
            (Some(layout), false) => super::dwarf::without_arrays(layout).to_string(),
            _ => return,
        };
        add(&mut self.variables, name, text);
    }
}

fn add<'a>(found: &mut Found<'a>, name: &'a str, types: String) {
    let known = found.entry(name).or_insert(Some(types.clone()));
    if *known != Some(types) {
        *known = None;
    }
}
