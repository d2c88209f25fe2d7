//! Finds the check behind a failure that names none, by compiling with fewer of them.

use std::collections::HashSet;

use super::Confirmation;
use crate::error::Result;
use crate::model::{Decl, Id};
use crate::nvcc::diagnostics::Message;
use crate::write::cpp::CheckId;

pub struct Culprit {
    pub check: CheckId,
    /// The error that it brings.
    pub error: Message,
}

impl Confirmation<'_, '_> {
    /// `messages` are those of a run with all the open checks. This fails if no check is to blame.
    pub(super) fn find_culprit(&mut self, messages: &[Message]) -> Result<Culprit> {
        let suspects = self.suspects(messages);
        if !suspects.is_empty() && self.compile_without(&suspects)?.is_none() {
            return self.first_to_fail(&suspects, messages.to_vec());
        }
        let all: Vec<Id> = self.open().iter().map(|checked| checked.decl.id).collect();
        if let Some(own_errors) = self.compile_without(&all)? {
            return Err(self.unit.failure(&own_errors));
        }
        match self.compile_without(&[])? {
            Some(again) if !all.is_empty() => self.first_to_fail(&all, again),
            // The failure was nvcc's own, as when it is killed.
            _ => Err(self.unit.failure(messages)),
        }
    }

    /// The open declarations that have the name of a template whose instance has failed.
    fn suspects(&self, messages: &[Message]) -> Vec<Id> {
        let errors = || messages.iter().filter(|message| message.is_error());
        let is_named = |decl: &&Decl| errors().any(|error| error.may_be_in_address_of(&decl.name));
        let decls = self.open().into_iter().map(|checked| checked.decl);
        decls.filter(is_named).map(|decl| decl.id).collect()
    }

    /// Finds, by halving, which of these declarations first makes the file fail when they are added
    /// in order. The file must compile with none of them, and fail with all, giving `messages`.
    fn first_to_fail(&mut self, ids: &[Id], mut messages: Vec<Message>) -> Result<Culprit> {
        // It compiles with the first `good`, and not with the first `bad`.
        let (mut good, mut bad) = (0, ids.len());
        while bad - good > 1 {
            let middle = good.midpoint(bad);
            match self.compile_without(&ids[middle..])? {
                Some(fewer) => (bad, messages) = (middle, fewer),
                None => good = middle,
            }
        }
        let error = messages.into_iter().find(Message::is_error).unwrap_or_default();
        Ok(Culprit { check: self.last_check(ids[good]), error })
    }

    fn compile_without(&mut self, ids: &[Id]) -> Result<Option<Vec<Message>>> {
        let ids: HashSet<&Id> = ids.iter().collect();
        let mut checked = self.open();
        checked.retain(|checked| !ids.contains(&checked.decl.id));
        let listing = self.listing(&checked);
        self.compile(&listing)
    }

    /// The check to blame. An assertion's error always names its line, so the failure is in the
    /// declaration's generated code, which comes last.
    fn last_check(&self, decl: Id) -> CheckId {
        CheckId { decl, number: self.candidates[self.index[&decl]].checked.checks.len() - 1 }
    }
}
