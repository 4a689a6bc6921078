//! A graph of AND gates and inverters over the tests "this option has this level".

use std::ops::Not;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use crate::option::Literal;
use crate::{ConfigOption, Configurations};

/// The output of a gate, inverted if the lowest bit is set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Wire(u32);

impl Wire {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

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
        let tested = |gate: usize| match self.gates[gate] {
            Gate::Is { option, .. } => Some(option),
            Gate::And(_) => None,
        };
        let mut options: Vec<u32> = self.cone(wires).into_iter().filter_map(tested).collect();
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
    pub fn first_false(&self, wires: &[Wire], rows: &Configurations) -> Vec<Option<u32>> {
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

/// Extends a circuit, folding constants and sharing equal gates.
pub struct Builder<'a> {
    pub circuit: Circuit,
    pub options: &'a [ConfigOption],
    known: HashMap<Gate, Wire>,
}

impl<'a> Builder<'a> {
    pub fn new(circuit: Circuit, options: &'a [ConfigOption]) -> Self {
        let known = circuit.gates.iter().cloned().zip((0..).step_by(2).map(Wire)).collect();
        Self { circuit, options, known }
    }

    fn add(&mut self, gate: Gate) -> Wire {
        let gates = &mut self.circuit.gates;
        *self.known.entry(gate).or_insert_with_key(|gate| {
            gates.push(gate.clone());
            Wire(2 * (gates.len() as u32 - 1))
        })
    }

    /// `literal.position` is the option's index in the space.
    pub fn literal(&mut self, literal: Literal) -> Wire {
        let option = literal.position as u32;
        let wire = match literal.level {
            Literal::NO_LEVEL => Wire::FALSE,
            0 if self.options[literal.position].is_binary() => {
                !self.add(Gate::Is { option, level: 1 })
            }
            level => self.add(Gate::Is { option, level }),
        };
        wire.inverted_if(literal.negated)
    }

    pub fn and(&mut self, inputs: impl IntoIterator<Item = Wire>) -> Wire {
        let mut inputs: Vec<Wire> = inputs.into_iter().filter(|&wire| wire != Wire::TRUE).collect();
        inputs.sort_unstable();
        inputs.dedup();
        match inputs[..] {
            [only] => only,
            [Wire::FALSE, ..] => Wire::FALSE,
            _ if inputs.windows(2).any(|pair| pair[0] == !pair[1]) => Wire::FALSE,
            _ => self.add(Gate::And(inputs)),
        }
    }

    pub fn or(&mut self, inputs: impl IntoIterator<Item = Wire>) -> Wire {
        !self.and(inputs.into_iter().map(Not::not))
    }

    pub fn implies(&mut self, condition: Wire, consequence: Wire) -> Wire {
        self.or([!condition, consequence])
    }

    /// Whether `min` to `max` of `inputs` are true, by a counter that runs along them.
    pub fn between(&mut self, inputs: &[Wire], min: usize, max: usize) -> Wire {
        if min > inputs.len() {
            return Wire::FALSE;
        }
        let limited = max < inputs.len();
        let mut at_least = vec![Wire::FALSE; 1 + if limited { min.max(max + 1) } else { min }];
        at_least[0] = Wire::TRUE;
        for &input in inputs {
            for count in (1..at_least.len()).rev() {
                let reached = self.and([input, at_least[count - 1]]);
                at_least[count] = self.or([at_least[count], reached]);
            }
        }
        self.and([at_least[min], if limited { !at_least[max + 1] } else { Wire::TRUE }])
    }

    /// Copies `wires` of another circuit, with the options that have a `fixed` level folded away.
    pub fn copy_with(
        &mut self,
        from: &Circuit,
        wires: &[Wire],
        fixed: &[Option<u32>],
    ) -> Vec<Wire> {
        let mut copies = vec![Wire::TRUE; from.gates.len()];
        let copy =
            |copies: &[Wire], wire: &Wire| copies[wire.gate()].inverted_if(wire.is_inverted());
        for gate in from.cone(wires.iter().copied()) {
            copies[gate] = match &from.gates[gate] {
                &Gate::Is { option, level } => match fixed[option as usize] {
                    Some(only) => Wire::TRUE.inverted_if(only != level),
                    None => self.add(Gate::Is { option, level }),
                },
                Gate::And(inputs) => self.and(inputs.iter().map(|wire| copy(&copies, wire))),
            };
        }
        wires.iter().map(|wire| copy(&copies, wire)).collect()
    }
}
