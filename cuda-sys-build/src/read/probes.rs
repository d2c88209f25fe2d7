//! Questions that libclang's interface cannot answer, asked as declarations after the user's code.
//!
//! A question gets its answer in the next parse, so the reader runs until it has no new one.

use std::collections::{BTreeSet, HashMap};

use super::clang::{Cursor, Number, Type, Unit};
use crate::system::digest;

const PREFIX: &str = "cuda_sys_probe_";

pub struct Probes<'u> {
    answers: HashMap<String, Cursor<'u>>,
    pub asked: BTreeSet<String>,
}

/// The lines that ask these questions.
pub fn text(questions: &BTreeSet<String>) -> String {
    let line = |question: &String| question.replace('@', &name(question)) + "\n";
    // Macros are asked about first, since they are then undefined to keep them out of the rest.
    let (late, early): (Vec<&String>, Vec<&String>) =
        questions.iter().partition(|question| question.starts_with('~'));
    let late = late.into_iter().map(|question| line(question).split_off(1));
    early.into_iter().map(line).chain(late).collect()
}

fn name(question: &str) -> String {
    format!("{PREFIX}{}", digest(question))
}

impl<'u> Probes<'u> {
    /// `main` is the name of the file that holds the questions.
    pub fn new(unit: &'u Unit, top_level: &[Cursor<'u>], main: &str) -> Self {
        let errors = unit.errors();
        let failed = errors.iter().filter(|(place, _)| place.file == main);
        let failed: BTreeSet<u32> = failed.map(|(place, _)| place.line).collect();
        let answers = top_level
            .iter()
            .map(|cursor| (cursor.name(), *cursor))
            .filter(|(name, cursor)| {
                name.starts_with(PREFIX)
                    && !cursor.is_invalid()
                    && !failed.contains(&cursor.place().line)
            })
            .collect();
        Self { answers, asked: BTreeSet::new() }
    }

    /// `question` declares `@`, and sees the user's macros.
    pub fn ask_with_macros(&mut self, question: String) -> Option<Cursor<'u>> {
        let answer = self.answers.get(&name(&question)).copied();
        self.asked.insert(question);
        answer
    }

    /// Keeps this macro out of the questions below.
    pub fn undefine(&mut self, name: &str) {
        self.asked.insert(format!("~#undef {name}"));
    }

    /// The variable that `expression` initialises.
    pub fn value(&mut self, expression: &str) -> Option<Cursor<'u>> {
        self.ask_with_macros(format!("~static const auto @ = {expression};"))
    }

    pub fn integer(&mut self, expression: &str) -> Option<i128> {
        match self.value(expression)?.evaluate()? {
            Number::Integer(value) => Some(value),
            Number::Float(_) => None,
        }
    }

    pub fn holds(&mut self, condition: &str) -> bool {
        self.integer(condition) == Some(1)
    }

    pub fn ty(&mut self, spelling: &str) -> Option<Type<'u>> {
        Some(self.ask_with_macros(format!("~using @ = {spelling};"))?.aliased().canonical())
    }
}
