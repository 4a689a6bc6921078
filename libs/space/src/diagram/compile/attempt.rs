//! One try at a binary decision diagram, with one order of the options.

use std::ops::Range;

use super::{BitDiagram, assignment, bits};
use crate::ConfigOption;
use crate::diagram::bdd::{Bdd, Maker};
use crate::logic::{Circuit, Gate, Wire};

/// An attempt gives up once it has built this many times its size limit in all.
const EFFORT: usize = 12;

pub struct Attempt<'a> {
    maker: &'a mut Maker,
    variables: Vec<Range<u32>>,
    limit: usize,
    effort_left: usize,
}

impl<'a> Attempt<'a> {
    pub fn run(
        options: &[ConfigOption],
        circuit: &Circuit,
        parts: &[Wire],
        fixed: &[Option<u32>],
        order: Vec<u32>,
        limit: usize,
        maker: &'a mut Maker,
    ) -> Option<BitDiagram> {
        if maker.steps_left == 0 {
            return None;
        }
        let mut variables = vec![0..0; options.len()];
        let mut used = 0;
        for &option in &order {
            let start = used;
            used += bits(&options[option as usize]);
            variables[option as usize] = start as u32..used as u32;
        }
        // Every diagram has about a node for each variable, however simple the rules are.
        let limit = limit + 2 * used;
        let effort_left = EFFORT * limit + 50 * circuit.gates.len();
        let mut attempt = Attempt { maker, variables, limit, effort_left };
        let mut rules = Vec::new();
        for (index, option) in options.iter().enumerate() {
            rules.push(match fixed[index] {
                Some(level) => attempt.is(index, level),
                None => attempt.below(index, option.levels()),
            });
        }
        for &part in parts {
            rules.push(match attempt.pair(options, circuit, part) {
                Some(pair) => attempt.charged(pair)?,
                None => attempt.wire(circuit, part)?,
            });
        }
        Some(BitDiagram { bdd: attempt.conjoin(rules)?, order, variables: attempt.variables })
    }

    fn is(&self, option: usize, level: u32) -> Bdd {
        Bdd::comparing(assignment(&self.variables[option], level), |_| false)
    }

    /// That the option's bits spell a number below `levels`.
    fn below(&self, option: usize, levels: u32) -> Bdd {
        Bdd::comparing(assignment(&self.variables[option], levels - 1), |bit| bit)
    }

    /// A shorter way for a rule on two switches, as nearly all of the largest models are.
    fn pair(&self, options: &[ConfigOption], circuit: &Circuit, wire: Wire) -> Option<Bdd> {
        let Gate::And(inputs) = &circuit.gates[wire.gate()] else { return None };
        let bit = |input: Wire| match circuit.gates[input.gate()] {
            Gate::Is { option, .. } if options[option as usize].is_binary() => {
                Some((self.variables[option as usize].start, !input.is_inverted()))
            }
            _ => None,
        };
        let [one, other] = inputs[..] else { return None };
        let (one, other) = (bit(one)?, bit(other)?);
        Some(signed(Bdd::comparing([one.min(other), one.max(other)].into_iter(), |_| false), wire))
    }

    fn wire(&mut self, circuit: &Circuit, wire: Wire) -> Option<Bdd> {
        let (cone, mut built) = (circuit.cone([wire]), Vec::new());
        for &gate in &cone {
            let read = |&input: &Wire| {
                let at = cone.binary_search(&input.gate()).expect("inputs are in the cone");
                signed(Bdd::clone(&built[at]), input)
            };
            built.push(match &circuit.gates[gate] {
                Gate::AtLeast { .. } | Gate::Test { .. } => unreachable!("ranges are listed first"),
                &Gate::Is { option, level } => self.is(option as usize, level),
                Gate::And(inputs) => self.conjoin(inputs.iter().map(read).collect())?,
            });
        }
        Some(signed(built.pop().expect("the wire's own gate"), wire))
    }

    /// Joins neighbours in the order first, so that large diagrams meet only a few times.
    fn conjoin(&mut self, mut parts: Vec<Bdd>) -> Option<Bdd> {
        parts.retain(|part| !part.is_true());
        parts.sort_by_cached_key(|part| part.node(part.root()).variable);
        while parts.len() > 1 {
            let mut joined = Vec::with_capacity(parts.len().div_ceil(2));
            let mut rest = parts.into_iter();
            while let Some(left) = rest.next() {
                joined.push(match rest.next() {
                    Some(right) => self.and(&left, &right)?,
                    None => left,
                });
            }
            parts = joined;
        }
        Some(parts.pop().unwrap_or_else(|| Bdd::constant(true)))
    }

    fn and(&mut self, left: &Bdd, right: &Bdd) -> Option<Bdd> {
        let result = self.maker.and(left, right, self.limit)?;
        self.charged(result)
    }

    fn charged(&mut self, made: Bdd) -> Option<Bdd> {
        self.effort_left = self.effort_left.checked_sub(made.size())?;
        Some(made)
    }
}

fn signed(bdd: Bdd, wire: Wire) -> Bdd {
    if wire.is_inverted() { bdd.negated() } else { bdd }
}
