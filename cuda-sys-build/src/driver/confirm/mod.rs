//! Finds out which of a file's declarations nvcc confirms.

mod culprit;

use std::collections::{BTreeSet, HashMap, HashSet};

use self::culprit::Culprit;
use super::objections::Refusal;
use super::unit::Unit;
use crate::error::Result;
use crate::model::{Decl, Entity, Id, Reach, Reason, fingerprint};
use crate::nvcc::diagnostics::Message;
use crate::read::Reading;
use crate::write::cpp::{self, Check, CheckId, Checked, Form, Listing, Passes};

const CAUSES: &str = "libclang, nvcc's host pass and its device passes must read it alike: look for an \
    `#if` on `__CUDA_ARCH__` or on the compiler, or a flag that changes layouts";

pub struct Confirmation<'c, 'a> {
    unit: &'c mut Unit<'a>,
    /// The declarations that have checks.
    candidates: Vec<Candidate<'c>>,
    index: HashMap<Id, usize>,
    macros: &'c BTreeSet<String>,
    /// The fingerprints of the candidates that the present object was judged on. While this is
    /// set, that object is kept, and nvcc gets only the other candidates.
    judged_before: Option<&'c HashSet<u64>>,
}

struct Candidate<'c> {
    checked: Checked<'c>,
    /// Changes with its checks, so that a refusal of other facts does not count against it.
    fingerprint: u64,
}

pub struct Verdicts {
    /// Why nvcc does not confirm some declarations.
    reasons: HashMap<Id, Reason>,
    /// The fingerprints of all that it was asked about.
    judged: HashSet<u64>,
}

impl Verdicts {
    pub fn apply(mut self, decls: &mut [Decl]) {
        for decl in decls {
            if let Some(reason) = self.reasons.remove(&decl.id) {
                decl.leave_out(reason);
            }
        }
    }
}

impl<'c, 'a> Confirmation<'c, 'a> {
    pub fn new(unit: &'c mut Unit<'a>, reading: &'c Reading) -> Self {
        let checks = if unit.toolchain.dialect.is_c { cpp::checks_in_c } else { cpp::checks };
        let all = reading.decls.iter().map(|decl| Checked { decl, checks: checks(decl) });
        let candidates = all.filter(|checked| !checked.checks.is_empty()).map(|checked| {
            Candidate { fingerprint: fingerprint((checked.decl.id, &checked.checks)), checked }
        });
        let candidates: Vec<Candidate> = candidates.collect();
        let index =
            candidates.iter().enumerate().map(|(at, it)| (it.checked.decl.id, at)).collect();
        Self { unit, candidates, index, macros: &reading.macros, judged_before: None }
    }

    pub fn run(mut self) -> Result<Verdicts> {
        let listing = self.settle()?;
        self.verdicts(&listing)
    }

    /// For a second reading of the file, after the run that gave the `earlier` verdicts. That
    /// run's object stays, unless a new declaration needs code in it.
    pub fn run_after(mut self, earlier: &'c Verdicts) -> Result<Verdicts> {
        self.judged_before = Some(&earlier.judged);
        let new = self.open();
        if !new.iter().flat_map(|checked| &checked.checks).all(Check::is_assertion) {
            return Self { judged_before: None, ..self }.run();
        }
        if !new.is_empty() {
            self.settle()?;
        }
        self.judged_before = None;
        let listing = self.listing(&self.open());
        let verdicts = self.verdicts(&listing);
        self.unit.adopt(listing.text);
        verdicts
    }

    /// Compiles until nvcc accepts all the checks that are left, and returns those.
    fn settle(&mut self) -> Result<Listing> {
        loop {
            let listing = self.listing(&self.open());
            let Some(messages) = self.compile(&listing)? else { return Ok(listing) };
            let check_of = |error: &Message| listing.check_at(self.unit.line_of(error)?);
            let errors: Vec<&Message> =
                messages.iter().filter(|message| message.is_error()).collect();
            if errors
                .first()
                .is_some_and(|first| check_of(first).is_none() && first.is_surely_the_users())
            {
                return Err(self.unit.failure(&messages));
            }
            let traced: Vec<_> =
                errors.iter().filter_map(|error| Some((check_of(error)?, *error))).collect();
            if traced.is_empty() {
                let Culprit { check, error } = self.find_culprit(&messages)?;
                self.refuse(check, &error);
            } else {
                self.heed(traced);
            }
        }
    }

    fn compile(&mut self, listing: &Listing) -> Result<Option<Vec<Message>>> {
        match self.judged_before {
            Some(_) => self.unit.assert(&listing.text),
            None => self.unit.compile(&listing.text),
        }
    }

    /// For the present object, which has the witnesses of `listing`.
    fn verdicts(&self, listing: &Listing) -> Result<Verdicts> {
        let refused = &self.unit.objections.refused;
        let refusal = |it: &Candidate| {
            Some((it.checked.decl.id, refused.get(&it.fingerprint)?.reason.clone()))
        };
        let mut reasons: HashMap<Id, Reason> = self.candidates.iter().filter_map(refusal).collect();

        let witnesses = &listing.witnesses;
        if !witnesses.is_empty() {
            let symbols = self.unit.symbols()?;
            let true_ones: HashSet<&str> =
                symbols.iter().filter(|it| it.is_true()).map(|it| &*it.name).collect();
            for witness in witnesses.iter().filter(|witness| !true_ones.contains(&*witness.symbol))
            {
                let cause = format!("nvcc does not confirm {}", self.check(witness.check).fact);
                reasons.insert(witness.check.decl, Reason::new(cause, CAUSES));
            }
        }
        Ok(Verdicts { reasons, judged: self.candidates.iter().map(|it| it.fingerprint).collect() })
    }

    /// The declarations that nvcc has neither refused nor judged before.
    fn open(&self) -> Vec<&Checked<'c>> {
        let refused = &self.unit.objections.refused;
        let is_judged = |key: &u64| self.judged_before.is_some_and(|judged| judged.contains(key));
        let is_open = |key: &u64| !refused.contains_key(key) && !is_judged(key);
        let open = self.candidates.iter().filter(|it| is_open(&it.fingerprint));
        open.map(|candidate| &candidate.checked).collect()
    }

    fn listing(&self, checked: &[&Checked]) -> Listing {
        Listing::new(
            checked,
            &self.unit.objections.host_only,
            self.macros,
            self.unit.toolchain.dialect.is_c,
        )
    }

    fn check(&self, id: CheckId) -> &Check {
        &self.candidates[self.index[&id.decl]].checked.checks[id.number]
    }

    /// Acts on the first error of each check.
    fn heed(&mut self, mut errors: Vec<(CheckId, &Message)>) {
        errors.sort_by_key(|(id, _)| id.number);
        let (mut seen, mut settled) = (HashSet::new(), HashSet::new());
        for (id, error) in errors {
            if !seen.insert(id) || settled.contains(&id.decl) {
                continue;
            }
            // What a device pass does not declare cannot differ there.
            let may_be_host_only =
                error.is_about_unknown_name() && self.check(id).passes == Passes::WhereDeclared;
            let is_moved = may_be_host_only && self.unit.objections.host_only.insert(id);
            if !is_moved {
                self.refuse(id, error);
            } else if self.may_rest_on_a_body(id, error) {
                self.unit.objections.host_only_by_a_body.insert(id);
            }
            if !is_moved || id.is_about_existence() {
                settled.insert(id.decl);
            }
        }
    }

    /// A check can instantiate a template, whose body may then have the error. The template that
    /// asserts a fact about something private is our own.
    fn may_rest_on_a_body(&self, id: CheckId, error: &Message) -> bool {
        self.check(id).form != Form::Assert(Reach::Private) && !self.unit.is_in_checks(error)
    }

    fn refuse(&mut self, id: CheckId, error: &Message) {
        let (Check { fact, form, .. }, message) = (self.check(id), error.summary());
        let says_more = !message.is_empty() && !message.contains("static assertion");
        let detail = if says_more { format!(" ({message})") } else { String::new() };
        let file = self.unit.input.path().display();
        let is_method = id.decl.entity == Entity::Method;
        let help = if *form == Form::Code || is_method {
            "reach it through a C++ function that does compile"
        } else {
            CAUSES
        };
        let reason = Reason::new(format!("in {file}, nvcc does not confirm {fact}{detail}"), help);
        let fingerprint = self.candidates[self.index[&id.decl]].fingerprint;
        let may_rest_on_a_body = self.may_rest_on_a_body(id, error);
        self.unit.objections.refused.insert(fingerprint, Refusal { reason, may_rest_on_a_body });
    }
}
