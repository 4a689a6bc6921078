//! A model that is nothing but clauses. They may be millions, so they become expressions only for
//! a conversion.

use itertools::Itertools;
use knobwise_counting::Lit;
use knobwise_expr::Expr;

use super::{FeatureModel, Rule};
use crate::logic::{Builder, Wire};

impl FeatureModel {
    fn expression(&self, literal: Lit) -> Expr {
        let name = Expr::name(self.name_of(literal.variable()));
        if literal.value() { name } else { !name }
    }

    /// The same model with a constraint for each clause.
    pub(crate) fn without_clauses(mut self) -> Self {
        for clause in self.clauses.take().unwrap_or_default().iter() {
            self.constrain(Expr::any(clause.iter().map(|&it| self.expression(it))), None);
        }
        self
    }

    /// The rules that those constraints would give. `on` has a wire for each node.
    pub(super) fn lower_clauses(&self, builder: &mut Builder<'_>, on: &[Wire]) -> Vec<Rule> {
        let Some(clauses) = &self.clauses else { return Vec::new() };
        let literals = (0..on.len()).flat_map(Lit::both);
        let texts = literals.map(|literal| self.expression(literal).to_string()).collect_vec();
        let rule = |clause: &[Lit]| {
            let mut pieces = vec!["the constraint `"];
            pieces.extend(clause.iter().flat_map(|it| [&texts[it.index()][..], " or "]));
            pieces.truncate(2 * clause.len().max(1));
            pieces.extend(clause.is_empty().then_some("False"));
            pieces.push("` must hold");
            let wires = clause.iter().map(|it| on[it.variable()].inverted_if(!it.value()));
            Rule { wire: builder.or(wires), text: pieces.concat() }
        };
        clauses.iter().map(rule).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clauses_give_the_rules_of_their_constraints() {
        let dimacs = "c 1 a b\nc 2 or\np cnf 3 6\n1 -2 3 0\n-1 0\n0\n2 -2 0\n3 3 1 0\n-2 1 3 0\n";
        let model = FeatureModel::read(dimacs.as_bytes()).unwrap();
        let [bare, spelled] = [model.clone(), model.without_clauses()].map(|model| {
            let lowered = model.lower(&[]).unwrap();
            format!("{:?} {:?}", lowered.rules, lowered.circuit)
        });
        assert_eq!(bare, spelled);
    }
}
