//! A graph of AND gates and inverters over the tests "this option has this level".

use std::ops::Not;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use crate::Configurations;

/// The output of a gate, inverted if the lowest bit is set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Wire(u32);

impl Wire {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    pub fn of_gate(gate: usize) -> Self {
        Self(2 * gate as u32)
    }

    pub fn gate(self) -> usize {
        self.0 as usize / 2
    }

    pub fn is_inverted(self) -> bool {
        self.0 % 2 == 1
    }

    pub fn inverted_if(self, inverted: bool) -> Self {
        Self(self.0 ^ u32::from(inverted))
    }
}

impl Not for Wire {
    type Output = Self;

    fn not(self) -> Self {
        self.inverted_if(true)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Gate {
    /// A binary option is only ever tested for level 1.
    Is {
        option: u32,
        level: u32,
    },
    And(Vec<Wire>),
    /// That a range's value is at least the float with these bits. Values, unlike levels, stay as
    /// they are when a table adds to them.
    AtLeast {
        option: u32,
        bits: u64,
    },
    /// An expression over ranges that is more than a bound. It is only ever tried on rows.
    Test {
        options: Vec<u32>,
        text: String,
    },
}

/// Every gate stands after its inputs. The first is the empty AND, which is true.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Circuit {
    pub gates: Vec<Gate>,
}

impl Default for Circuit {
    fn default() -> Self {
        Self { gates: vec![Gate::And(Vec::new())] }
    }
}

impl Circuit {
    /// The gates that `wires` depend on, inputs first.
    pub fn cone(&self, wires: impl IntoIterator<Item = Wire>) -> Vec<usize> {
        let mut pending: Vec<Wire> = wires.into_iter().collect();
        let is_test = |input: &Wire| !matches!(self.gates[input.gate()], Gate::And(_));
        // Most rules are one clause, whose inputs are ascending already.
        if let [only] = pending[..]
            && let Gate::And(inputs) = &self.gates[only.gate()]
            && inputs.iter().all(is_test)
        {
            return inputs.iter().chain([&only]).map(|wire| wire.gate()).collect();
        }
        let mut seen = HashSet::default();
        while let Some(wire) = pending.pop() {
            if let (true, Gate::And(inputs)) = (seen.insert(wire.gate()), &self.gates[wire.gate()])
            {
                pending.extend(inputs);
            }
        }
        let mut cone: Vec<usize> = seen.into_iter().collect();
        cone.sort_unstable();
        cone
    }

    /// The ascending options that `wires` depend on.
    pub fn support(&self, wires: impl IntoIterator<Item = Wire>) -> Vec<u32> {
        let tested = |gate: usize| match &self.gates[gate] {
            Gate::Is { option, .. } | Gate::AtLeast { option, .. } => std::slice::from_ref(option),
            Gate::Test { options, .. } => options,
            Gate::And(_) => &[],
        };
        let mut options: Vec<u32> =
            self.cone(wires).into_iter().flat_map(tested).copied().collect();
        options.sort_unstable();
        options.dedup();
        options
    }

    /// Splits the conjunction of `wires` into its smallest distinct parts.
    pub fn conjuncts(&self, wires: impl IntoIterator<Item = Wire>) -> Vec<Wire> {
        let mut pending: Vec<Wire> = wires.into_iter().collect();
        let (mut parts, mut seen) = (Vec::new(), HashSet::default());
        while let Some(wire) = pending.pop() {
            match &self.gates[wire.gate()] {
                _ if !seen.insert(wire) => {}
                Gate::And(inputs) if !wire.is_inverted() => pending.extend(inputs),
                _ => parts.push(wire),
            }
        }
        parts.reverse();
        parts
    }

    /// For each row over all options, the first of `wires` that is false. Takes 64 rows at a time.
    /// `holds` is given the index of a gate on ranges, and a row.
    pub fn first_false(
        &self,
        wires: &[Wire],
        rows: &Configurations,
        holds: impl Fn(usize, &[u32]) -> bool,
    ) -> Vec<Option<u32>> {
        let cone = self.cone(wires.iter().copied());
        let mut outputs = vec![0u64; self.gates.len()];
        let mut found = vec![None; rows.len()];
        let mut levels = vec![[0u32; 64]; rows.options().len()];
        for (block, found) in found.chunks_mut(64).enumerate() {
            for bit in 0..found.len() {
                let row = rows.row(block * 64 + bit);
                levels.iter_mut().zip(row).for_each(|(column, &level)| column[bit] = level);
            }
            let read = |outputs: &[u64], wire: Wire| {
                if wire.is_inverted() { !outputs[wire.gate()] } else { outputs[wire.gate()] }
            };
            for &gate in &cone {
                outputs[gate] = match &self.gates[gate] {
                    Gate::Is { option, level } => (levels[*option as usize].iter().enumerate())
                        .fold(0, |bits, (bit, found)| bits | u64::from(found == level) << bit),
                    Gate::And(inputs) => {
                        inputs.iter().fold(!0, |all, &wire| all & read(&outputs, wire))
                    }
                    Gate::AtLeast { .. } | Gate::Test { .. } => {
                        (0..found.len()).fold(0, |bits, bit| {
                            bits | u64::from(holds(gate, rows.row(block * 64 + bit))) << bit
                        })
                    }
                };
            }
            let mut open = u64::MAX >> (64 - found.len());
            for (index, &wire) in (0..).zip(wires) {
                let mut broken = open & !read(&outputs, wire);
                open &= !broken;
                while broken != 0 {
                    found[broken.trailing_zeros() as usize] = Some(index);
                    broken &= broken - 1;
                }
            }
        }
        found
    }
}
