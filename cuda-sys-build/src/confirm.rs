//! Compiles a file with its items' checks, and leaves out the items that nvcc does not confirm.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::SystemTime;

use crate::compile::diagnostics::{self, Message};
use crate::error::{Error, Result};
use crate::link::{self, Symbol};
use crate::model::{Form, Item, Reason};
use crate::read::{Instance, Reading, Scope};
use crate::stamp::{Stamp, version_of};
use crate::system::{self, digest};
use crate::unit::Unit;
use crate::write::cpp::{Checks, Origin};

const CAUSES: &str = "libclang, nvcc's host pass and its device passes must read it alike: look for an \
    `#if` on `__CUDA_ARCH__` or on the compiler, or a flag that changes layouts";

pub struct Confirmation<'a> {
    unit: &'a Unit<'a>,
    start: SystemTime,
    /// Why nvcc refused an item, by the digest of its checks.
    refused: BTreeMap<String, Reason>,
    /// The keys of the items that only the host pass declares.
    on_host: BTreeSet<String>,
    /// The digest of the checks in the present object, if there is one, and its inputs.
    compiled: Option<(String, Stamp)>,
    warnings: Vec<String>,
    pub symbols: Vec<Symbol>,
}

fn identity(item: &Item) -> String {
    digest((&item.key, &item.checks))
}

impl<'a> Confirmation<'a> {
    /// `last` is the stamp of an object whose inputs have not changed.
    pub fn new(unit: &'a Unit<'a>, last: Option<&Stamp>) -> Self {
        let empty = Stamp::default();
        let stamp = last.unwrap_or(&empty);
        Self {
            unit,
            start: SystemTime::now(),
            refused: stamp
                .rows("refused")
                .map(|row| (row[0].clone(), Reason::new(&row[1], &row[2])))
                .collect(),
            on_host: BTreeSet::from_iter(stamp.list("on host")),
            compiled: last.map(|stamp| (stamp.list("checks").concat(), stamp.renewed())),
            warnings: stamp.list("warning"),
            symbols: stamp.rows("symbol").filter_map(Symbol::from_row).collect(),
        }
    }

    pub fn stamp(&self) -> Stamp {
        let (checks, inputs) = self.compiled.as_ref().expect("`run` has succeeded");
        let mut stamp = inputs.renewed();
        stamp.add("checks", [checks]);
        stamp.add("object", [version_of(&self.file("o"))]);
        stamp.add("on host", &self.on_host);
        stamp.add("warning", &self.warnings);
        self.refused
            .iter()
            .for_each(|(item, why)| stamp.add("refused", [item, &why.cause, &why.help]));
        self.symbols.iter().for_each(|symbol| stamp.add("symbol", symbol.to_row()));
        stamp
    }

    fn file(&self, extension: &str) -> PathBuf {
        self.unit.wrapper.with_extension(extension)
    }

    fn checks_file(&self) -> PathBuf {
        self.unit.wrapper.with_file_name("cuda_sys_checks.h")
    }

    /// The items that have checks and that nvcc has not refused, with their indices.
    fn open<'r>(&self, reading: &'r Reading) -> impl Iterator<Item = (usize, &'r Item)> {
        reading.items.iter().enumerate().filter(|(_, item)| {
            !item.checks.is_empty() && !self.refused.contains_key(&identity(item))
        })
    }

    /// The checks of the first `most` items that nvcc has not refused.
    fn checks(&self, reading: &Reading, most: usize) -> Checks {
        let items: Vec<_> = self.open(reading).take_while(|(index, _)| *index < most).collect();
        Checks::new(&items, &self.on_host, &reading.macros, &self.unit.tag)
    }

    /// Ends with an object, and with each item confirmed or left out.
    pub fn run(&mut self, reading: &mut Reading) -> Result<()> {
        loop {
            let checks = self.checks(reading, usize::MAX);
            let Some(errors) = self.compile(&checks)? else { break };
            let origin = |error: &Message| checks.origin(error.line_in(&self.checks_file())?);
            let first = errors.iter().find(|error| error.is_error());
            if first.is_none_or(|first| origin(first).is_none() && first.is_surely_the_users()) {
                return Err(self.failure(&errors));
            }
            let traced = errors
                .iter()
                .filter(|error| error.is_error())
                .filter_map(|error| Some((origin(error)?, error)));
            let mut traced: Vec<_> = traced.collect();
            if traced.is_empty() {
                // An item's generated code, which is what can have this effect, comes last.
                let last_check = |index: usize| (index, reading.items[index].checks.len() - 1);
                traced.extend(self.search(reading)?.map(last_check).zip(first));
            }
            let mut seen = BTreeSet::new();
            for (origin, error) in traced.into_iter().filter(|((item, _), _)| seen.insert(*item)) {
                self.refuse(&reading.items, origin, error.summary());
            }
        }
        self.apply(reading);
        Ok(())
    }

    /// Marks the items that the present object does not confirm.
    pub fn apply(&self, reading: &mut Reading) {
        let checks = self.checks(reading, usize::MAX);
        let class = |name: &str| {
            self.symbols.iter().find(|symbol| symbol.name == name).map(|symbol| symbol.class)
        };
        for (symbol, (index, nth)) in &checks.folded {
            if (class(symbol), class(&checks.control)) != (Some('D'), Some('B')) {
                let item = &mut reading.items[*index];
                item.left_out = Some(Reason::new(
                    format!("nvcc does not confirm {}", item.checks[*nth].claim),
                    CAUSES,
                ));
            }
        }
        for item in reading.items.iter_mut().filter(|item| !item.checks.is_empty()) {
            item.left_out = self.refused.get(&identity(item)).cloned().or(item.left_out.take());
        }
    }

    fn refuse(&mut self, items: &[Item], (index, nth): Origin, message: &str) {
        let (item, check) = (&items[index], &items[index].checks[nth]);
        // What is not declared in a device pass cannot differ there. A missing field does.
        let is_absent = ["is undefined", "the global scope has no", "namespace \""]
            .iter()
            .any(|words| message.contains(words));
        if is_absent && self.on_host.insert(item.key.clone()) {
            return;
        }
        let detail = if message.contains("static assertion") {
            String::new()
        } else {
            format!(" ({message})")
        };
        let cause = format!("in {}, nvcc does not confirm {}{detail}", self.unit.name, check.claim);
        let help = if check.form == Form::Code {
            "reach it through a C++ function that does compile"
        } else {
            CAUSES
        };
        self.refused.insert(identity(item), Reason::new(cause, help));
    }

    /// For an error that names no check: finds the first item that brings it, by halving.
    fn search(&mut self, reading: &Reading) -> Result<Option<usize>> {
        if let Some(errors) = self.compile(&self.checks(reading, 0))? {
            return Err(self.failure(&errors));
        }
        let open: Vec<usize> = self.open(reading).map(|(index, _)| index).collect();
        let mut suspects = &open[..];
        while suspects.len() > 1 {
            let (first, second) = suspects.split_at(suspects.len() / 2);
            suspects = if self.compile(&self.checks(reading, second[0]))?.is_some() {
                first
            } else {
                second
            };
        }
        Ok(suspects.first().copied())
    }

    /// Returns nvcc's messages if it fails.
    fn compile(&mut self, checks: &Checks) -> Result<Option<Vec<Message>>> {
        let (Unit { library, dialect, wrapper, .. }, text) = (self.unit, digest(&checks.text));
        if self.compiled.as_ref().is_some_and(|(compiled, _)| *compiled == text) {
            return Ok(None);
        }
        self.compiled = None;
        system::write(&self.checks_file(), &checks.text)?;
        let (is_ok, output) =
            library.nvcc.compile(wrapper, &self.file("o"), &self.file("d"), dialect)?;
        let messages = diagnostics::split(&output, wrapper);
        if !is_ok {
            return Ok(Some(messages));
        }

        let mut inputs = Stamp::new(&self.unit.key);
        for file in prerequisites(&system::read(&self.file("d"))?) {
            if file.parent() != wrapper.parent() {
                inputs.add_input(&file, self.start, &library.toolkit.root);
            }
        }
        self.compiled = Some((text, inputs));
        self.warnings =
            self.about_the_users_code(&messages).map(|message| message.text.clone()).collect();
        self.symbols = link::symbols(&self.file("o"), dialect)?;
        Ok(None)
    }

    fn about_the_users_code<'m>(
        &self,
        messages: &'m [Message],
    ) -> impl Iterator<Item = &'m Message> {
        let file = self.checks_file();
        messages.iter().filter(move |message| message.line_in(&file).is_none())
    }

    fn failure(&self, messages: &[Message]) -> Error {
        let (errors, rest): (Vec<&Message>, Vec<&Message>) =
            self.about_the_users_code(messages).partition(|message| message.is_error());
        let mut text: String =
            errors.into_iter().chain(rest).map(|message| &*message.text).collect();
        let is_unplaced = |first: &&Message| {
            first.line_in(&self.checks_file()).is_some() || first.head.starts_with("At end")
        };
        if let Some(first) = messages.iter().find(|message| message.is_error()).filter(is_unplaced)
        {
            text = format!(
                "{}: error: it ends with a `;` or a `}}` missing ({})\n",
                self.unit.name,
                first.summary()
            );
        }
        let Unit { library, dialect, name, scope, .. } = self.unit;
        if let Scope::Library(binding) = scope
            && let Some(missing) = text.lines().find_map(|line| line.split_once("fatal error: "))
        {
            return Error::new(
                format!("cannot read {}: {}", binding.header, missing.1),
                &binding.remedy,
            );
        }
        diagnostics::failure(&format!("compile {name}"), &text, library.toolkit, Some(dialect))
    }

    /// The instances of these function templates that the object defines.
    pub fn instances(&self, templates: &BTreeSet<String>) -> Result<Vec<Instance>> {
        if templates.is_empty() {
            return Ok(Vec::new());
        }
        let named = self.symbols.iter().zip(link::demangled(&self.file("o"), self.unit.dialect)?);
        let functions = named.filter(|(symbol, _)| symbol.is_defined() && symbol.is_function);
        let all = functions
            .map(|(symbol, demangled)| Instance { demangled, symbol: symbol.name.clone() });
        let is_kernel = |instance: &Instance| {
            instance.parts().is_some_and(|[name, ..]| templates.contains(&name))
        };
        Ok(all.filter(is_kernel).collect::<BTreeSet<_>>().into_iter().collect())
    }
}

/// The files of a make rule. nvcc writes one to a line, and escapes only spaces; a launcher or
/// the host compiler may write several.
fn prerequisites(rule: &str) -> BTreeSet<PathBuf> {
    let list =
        rule.split_once(':').map_or("", |(_, list)| list).replace("\\ ", "\0").replace("\\#", "#");
    let words = list.split_whitespace().filter(|word| *word != "\\" && !word.ends_with(':'));
    words.map(|word| word.replace('\0', " ").into()).collect()
}
