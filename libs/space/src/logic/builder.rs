//! Builds circuits.

use std::convert::Infallible;
use std::ops::Not;

use foldhash::HashMap;

use super::{Circuit, Gate, Wire};
use crate::ConfigOption;
use crate::option::Literal;

/// Extends a circuit, folding constants and sharing equal gates.
pub struct Builder<'a> {
    pub circuit: Circuit,
    pub options: &'a [ConfigOption],
    known: HashMap<Gate, Wire>,
}

impl<'a> Builder<'a> {
    pub fn new(circuit: Circuit, options: &'a [ConfigOption]) -> Self {
        let known = circuit.gates.iter().cloned().zip((0..).map(Wire::of_gate)).collect();
        Self { circuit, options, known }
    }

    pub fn add(&mut self, gate: Gate) -> Wire {
        let gates = &mut self.circuit.gates;
        *self.known.entry(gate).or_insert_with_key(|gate| {
            gates.push(gate.clone());
            Wire::of_gate(gates.len() - 1)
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
            level if let Some(range) = self.options[literal.position].range() => {
                self.exactly(literal.position, range.value(level))
            }
            level => self.add(Gate::Is { option, level }),
        };
        wire.inverted_if(literal.negated)
    }

    /// That the range at `option` has at least `value`. Its placeholder for no value counts too.
    pub fn at_least(&mut self, option: usize, value: f64) -> Wire {
        self.add(Gate::AtLeast { option: option as u32, bits: value.to_bits() })
    }

    pub fn exactly(&mut self, option: usize, value: f64) -> Wire {
        let bounds = [self.at_least(option, value), !self.at_least(option, value.next_up())];
        self.and(bounds)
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
        let fold = |builder: &mut Self, gate: &Gate| match *gate {
            Gate::Is { option, level } if let Some(only) = fixed[option as usize] => {
                Ok::<_, Infallible>(Wire::TRUE.inverted_if(only != level))
            }
            _ => Ok(builder.add(gate.clone())),
        };
        let Ok(copies) = self.copy(from, wires, fold);
        copies
    }

    /// Copies `wires` of another circuit, with what `replace` gives for each gate that is no AND.
    pub fn copy<E>(
        &mut self,
        from: &Circuit,
        wires: &[Wire],
        mut replace: impl FnMut(&mut Self, &Gate) -> Result<Wire, E>,
    ) -> Result<Vec<Wire>, E> {
        let mut copies = vec![Wire::TRUE; from.gates.len()];
        let copy =
            |copies: &[Wire], wire: &Wire| copies[wire.gate()].inverted_if(wire.is_inverted());
        for gate in from.cone(wires.iter().copied()) {
            copies[gate] = match &from.gates[gate] {
                Gate::And(inputs) => self.and(inputs.iter().map(|wire| copy(&copies, wire))),
                other => replace(self, other)?,
            };
        }
        Ok(wires.iter().map(|wire| copy(&copies, wire)).collect())
    }
}
