//! Finds the rules that make a model contradictory.

use itertools::Itertools;

use super::{SPELLED_OUT, Space};
use crate::error::Result;
use crate::logic::{Builder, Cnf, Phase, Solver};
use crate::model::binary;
use crate::option::Literal;

impl Space {
    /// Rules that cannot hold together, though they can without any one of them. One for which
    /// the solver cannot tell stays in.
    pub(crate) fn conflict(&self) -> Result<Vec<String>> {
        if self.has_ranges() {
            return self.pieces().space.conflict();
        }
        // Each rule gets a switch, so that one solver answers for any set of them.
        let switches = self.rules.iter().map(|_| binary(""));
        let options = self.options.iter().cloned().chain(switches).collect_vec();
        let switches = (self.options.len() as u32..options.len() as u32).collect_vec();
        let mut builder = Builder::new(self.circuit.clone(), &options);
        let switched = self.rules.iter().zip(&switches).map(|(rule, &switch)| {
            let is_on = builder.literal(Literal::is(switch as usize, 1));
            builder.implies(is_on, rule.wire)
        });
        let wires = switched.collect_vec();
        let cnf = Cnf::of(&options, &builder.circuit, &wires, SPELLED_OUT);
        let mut solver = Solver::new(&cnf, &switches, Phase::Off);

        let mut rules = (0..switches.len()).map(|rule| Literal::is(rule, 1)).collect_vec();
        solver.solve(&rules)?;
        rules.retain(|&rule| solver.is_to_blame(rule));
        for doubted in rules.clone() {
            let others = rules.iter().copied().filter(|&rule| rule != doubted).collect_vec();
            if others.len() < rules.len() && solver.solve(&others) == Ok(None) {
                rules = others.into_iter().filter(|&rule| solver.is_to_blame(rule)).collect();
            }
        }
        Ok(rules.iter().map(|rule| self.rules[rule.position].text.clone()).collect())
    }
}
