//! The machine that measurements are filed under, and the facts of it that they depend on.

use std::collections::BTreeSet;

use anyhow::Result;
use knobwise_engine::{Cell, Facts};
use knobwise_process::{Installed, ProgramName, hardware};
use knobwise_wording::refuse;

/// What the name of a machine starts with if it stands for one host.
const HOST: &str = "host:";

/// The fact that names the machine of a step that names none.
const DEFAULT: &str = "the machine";

pub(super) fn this_host() -> String {
    format!("{HOST}{}", gethostname::gethostname().display())
}

pub(crate) struct Machine<'a> {
    cell: &'a Cell<'a>,
    pub name: String,
    is_named: bool,
    /// Of the computer that this process runs on.
    pub hardware: String,
    /// For a name that several hosts share, the hardware that first measured under it.
    shared_hardware: Option<String>,
    installed: Installed,
}

impl<'a> Machine<'a> {
    /// Without a `name` it is this host or, for an imported study, the one that measured.
    pub fn of(cell: &'a Cell<'a>, name: Option<&str>) -> Result<Self> {
        let is_named = name.is_some();
        let name =
            name.map(str::to_owned).or_else(|| cell.pinned_fact(DEFAULT)).unwrap_or_else(this_host);
        let shared_hardware = match name.starts_with(HOST) {
            true => None,
            false => cell.recall(&("hardware", &name))?.map(String::from_utf8).transpose()?,
        };
        let installed = Installed::new(cell.folder());
        Ok(Self { cell, name, is_named, hardware: hardware(), shared_hardware, installed })
    }

    fn is_here(&self) -> bool {
        match &self.shared_hardware {
            Some(hardware) => *hardware == self.hardware,
            None => !self.name.starts_with(HOST) || self.name == this_host(),
        }
    }

    /// Those that runs of these programs depend on: one for each, then the hardware of a host.
    pub fn fact_names(&self, programs: &BTreeSet<ProgramName>) -> Vec<String> {
        let machine = &self.name;
        let hardware = machine.starts_with(HOST).then(|| format!("the hardware of {machine}"));
        programs
            .iter()
            .map(|program| format!("the program {program} on {machine}"))
            .chain(hardware)
            .collect()
    }

    /// Each of those with its value on this computer.
    pub fn seen_here(&mut self, programs: &BTreeSet<ProgramName>) -> Vec<(String, Option<String>)> {
        let names = self.fact_names(programs);
        let digests = programs.iter().map(|program| self.installed.digest(program));
        names.into_iter().zip(digests.chain([Some(self.hardware.clone())])).collect()
    }

    /// What cannot be seen from here is taken to be as it was last seen, so that stored runs
    /// can be read without the program or the machine.
    pub fn facts(&mut self, programs: &BTreeSet<ProgramName>) -> Facts {
        let (cell, is_here) = (self.cell, self.is_here());
        let fact = |(name, seen): (String, Option<String>)| {
            let value = cell.pinned_fact(&name).or(seen.filter(|_| is_here));
            let value = value.or_else(|| cell.recorded_fact(&name))?;
            Some((name, value))
        };
        let default = (!self.is_named).then(|| (DEFAULT.to_owned(), self.name.clone()));
        self.seen_here(programs).into_iter().filter_map(fact).chain(default).collect()
    }

    /// Refuses to add `missing` runs to the measurements of another computer.
    pub fn claim(&mut self, missing: usize) -> Result<()> {
        let name = &self.name;
        match &self.shared_hardware {
            Some(other) if !self.is_here() => refuse!("machine" =>
                "{missing} runs are missing from the measurements of `{name}`, which has other hardware ({other}) than this machine ({})", self.hardware; "make them there, or give `machine` another name to measure everything here"
            ),
            None if !self.is_here() => refuse!("machine" =>
                "{missing} runs are missing from the measurements of `{name}`, and this is another machine"; "make them there, or remove `machine` to measure everything here"
            ),
            None if !name.starts_with(HOST) => {
                self.cell.keep(&("hardware", name), self.hardware.as_bytes())?;
                self.shared_hardware = Some(self.hardware.clone());
                Ok(())
            }
            _ => Ok(()),
        }
    }
}
