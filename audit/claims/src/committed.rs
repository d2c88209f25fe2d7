//! The records that come with the claims.

use std::sync::LazyLock;

use crate::record::Record;
use crate::topics;

impl Record {
    /// The records of `audit/records`, as they were when this program was built.
    pub fn committed() -> &'static [Self] {
        static RECORDS: LazyLock<Vec<Record>> = LazyLock::new(|| {
            let parse = |(name, text): &(&str, &str)| {
                let mut record = Record::parse(name, text).expect("the tests have read it");
                record.note_outdated();
                record
            };
            crate::lists::RECORDS.iter().map(parse).collect()
        });
        &RECORDS
    }

    fn note_outdated(&mut self) {
        for (_, claim) in topics::all() {
            if let Some(trial) = self.probes.get_mut(claim.name) {
                trial.is_outdated =
                    trial.claim != claim.sentence || trial.code.as_deref() != Some(claim.mark());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::Trial;

    #[test]
    fn a_trial_is_outdated_unless_its_sentence_and_its_code_are_known_to_be_the_same() {
        let (_, claim) = topics::all().next().unwrap();
        let verdict = |sentence: &str, code: Option<&str>| {
            let mut record = Record::parse("", include_str!("../../tests/format-1.json")).unwrap();
            let trial = record.probes.remove("finishes").unwrap();
            let trial = Trial { claim: sentence.into(), code: code.map(Into::into), ..trial };
            record.probes.insert(claim.name.into(), trial);
            let mut record = Record::parse("", &record.to_json()).unwrap();
            record.note_outdated();
            record.probes[claim.name].verdict()
        };
        assert_eq!(verdict(claim.sentence, Some(claim.mark())), "held");
        for (sentence, code) in
            [("Another.", Some(claim.mark())), (claim.sentence, Some("0")), (claim.sentence, None)]
        {
            assert!(verdict(sentence, code).ends_with("has changed since"));
        }
    }
}
