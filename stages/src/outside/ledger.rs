//! The cache, as the place where single runs are kept.
//!
//! A run's identity holds no version of knobwise or of a stage, and must stay as it is: a change
//! would measure everything again.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use knobwise_engine::{Cell, Digest, Facts, message_of};
use knobwise_process::{Ledger, ProgramName, Reading};
use knobwise_wording::{Message, refuse};
use serde::{Deserialize, Serialize};

use super::machine::Machine;
use super::procedure::Measuring;
use crate::data::dataset::identity_of;

/// Its layout is part of the cache's format.
#[derive(Serialize, Deserialize)]
struct StoredRun {
    reading: Reading,
    hardware: String,
    facts: Facts,
}

pub(crate) struct Records<'a> {
    cell: &'a Cell<'a>,
    machine: Machine<'a>,
    /// Of the declared files.
    digests: Vec<Digest>,
    /// Those in the cell's key.
    facts: Facts,
    /// Whether each fact is as it was when runs that record none were first read.
    is_as_first_seen: BTreeMap<String, bool>,
    /// Those that are expected after the campaign at hand.
    pub later_runs: usize,
}

impl<'a> Records<'a> {
    pub fn new(cell: &'a Cell<'a>, parameters: &Measuring) -> Result<Self> {
        Ok(Self {
            cell,
            machine: Machine::of(cell, parameters.machine.as_deref())?,
            digests: parameters.launch.files.iter().map(|file| file.digest).collect(),
            facts: cell.facts()?,
            is_as_first_seen: BTreeMap::new(),
            later_runs: 0,
        })
    }

    /// Those that concern one command.
    fn facts_of(&mut self, programs: &BTreeSet<ProgramName>) -> Facts {
        let names = self.machine.fact_names(programs).into_iter();
        names.filter_map(|name| Some((name.clone(), self.facts.get(&name)?.clone()))).collect()
    }

    /// Without `facts`, it is that of a run from 0.2.0, which recorded none.
    fn digest(&self, place: &[u8], facts: Option<&Facts>) -> Digest {
        let filed_under = (&self.machine.name, &self.digests, place);
        let bytes = match facts {
            None => postcard::to_stdvec(&filed_under),
            Some(facts) => postcard::to_stdvec(&(filed_under, facts)),
        };
        Digest::of(&bytes.expect("plain data serializes"))
    }

    fn look_up(
        &mut self,
        programs: &BTreeSet<ProgramName>,
        place: &[u8],
    ) -> Result<Option<(u128, Reading)>> {
        let facts = self.facts_of(programs);
        let identity = self.digest(place, Some(&facts));
        if let Some(bytes) = self.cell.recall(&identity.to_string())? {
            let stored: StoredRun = postcard::from_bytes(&bytes)?;
            return Ok(Some((identity_of(identity), stored.reading)));
        }
        let identity = self.digest(place, None);
        match self.cell.recall(&identity.to_string())? {
            Some(bytes) if self.are_as_first_seen(facts)? => {
                Ok(Some((identity_of(identity), postcard::from_bytes(&bytes)?)))
            }
            _ => Ok(None),
        }
    }

    /// Runs without facts count as made with those that held when they were first read.
    fn are_as_first_seen(&mut self, facts: Facts) -> Result<bool> {
        let mut are_all = true;
        for (name, value) in facts {
            if !self.is_as_first_seen.contains_key(&name) {
                let first = self.cell.recall(&("first seen", &name))?;
                if first.is_none() {
                    self.cell.keep(&("first seen", &name), value.as_bytes())?;
                }
                let is_same = first.is_none_or(|first| first == value.as_bytes());
                self.is_as_first_seen.insert(name.clone(), is_same);
            }
            are_all &= self.is_as_first_seen[&name];
        }
        Ok(are_all)
    }

    fn store(
        &mut self,
        programs: &BTreeSet<ProgramName>,
        place: &[u8],
        reading: &Reading,
    ) -> Result<()> {
        for (name, seen) in self.machine.seen_here(programs) {
            match (seen.as_ref(), self.facts.get(&name)) {
                (seen, known) if seen == known => {}
                _ if self.cell.pinned_fact(&name).is_some() => refuse!(
                    "runs are missing from this imported study, and {name} is not what it was measured with"; "delete the study's `.imported.json` to measure everything here"
                ),
                (None, _) => {
                    refuse!("runs are missing, and {name} is no longer there"; "install it")
                }
                _ => refuse!("{name} changed during the run"; "run again"),
            }
        }
        let facts = self.facts_of(programs);
        let identity = self.digest(place, Some(&facts));
        let stored =
            StoredRun { reading: reading.clone(), hardware: self.machine.hardware.clone(), facts };
        self.cell.keep(&identity.to_string(), &postcard::to_stdvec(&stored)?)
    }
}

impl Ledger for Records<'_> {
    fn identity(&mut self, programs: &BTreeSet<ProgramName>, place: &[u8]) -> u128 {
        let facts = self.facts_of(programs);
        identity_of(self.digest(place, Some(&facts)))
    }

    fn find(
        &mut self,
        programs: &BTreeSet<ProgramName>,
        place: &[u8],
    ) -> Result<Option<(u128, Reading)>, Message> {
        self.look_up(programs, place).map_err(as_message)
    }

    fn record(
        &mut self,
        programs: &BTreeSet<ProgramName>,
        place: &[u8],
        run: &Reading,
    ) -> Result<(), Message> {
        self.store(programs, place, run).map_err(as_message)
    }

    fn will_run(&mut self, left: usize) -> Result<(), Message> {
        self.machine.claim(left).map_err(as_message)?;
        self.cell.will_make_single_run(left + self.later_runs);
        Ok(())
    }
}

fn as_message(error: anyhow::Error) -> Message {
    message_of(&error)
}
