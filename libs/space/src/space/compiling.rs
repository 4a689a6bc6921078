//! Hands a model's rules to the compilers. [`crate::projection`] chooses among them.

use knobwise_counting::TooHard;
use num_bigint::BigUint;

use super::{Memo, Space};
use crate::FeatureModel;
use crate::diagram::BitDiagram;
use crate::error::Result;
use crate::projection::{Attempts, BackEnd, Effort, too_hard};

impl FeatureModel {
    /// The exact number of valid configurations, which is 0 for a contradictory model.
    pub fn count(&self) -> Result<BigUint> {
        let by_rules = |back_end| {
            let space = Space { back_end, ..Space::unchecked(self, self.lower(&[])?) };
            if space.is_satisfiable()? { space.exact_count() } else { Ok(BigUint::ZERO) }
        };
        let Some(clauses) = self.clauses.clone() else { return by_rules(None) };
        // Translating bare clauses to rules and back would take far longer than counting them.
        match clauses.compile(&vec![true; self.nodes.len()], Effort::Full.limits()) {
            Ok(dnnf) => Ok(dnnf.map_or(BigUint::ZERO, |dnnf| dnnf.count())),
            Err(limit) => by_rules(Some(BackEnd::Diagram)).map_err(|_| too_hard(limit)),
        }
    }
}

impl Space {
    /// Whether the rules are mostly clauses on switches, which compile far sooner to a decision-DNNF.
    /// Options with many values and long sums take many more variables, and suit a diagram.
    pub(crate) fn is_clausal(&self) -> bool {
        self.rows.is_none() && self.cnf().variables <= 3 * (self.options.len() + self.rules.len())
    }

    pub(crate) fn bit_diagrams(&self) -> &Attempts<BitDiagram> {
        &self.memo.bit_diagrams
    }

    pub(crate) fn compile(
        &self,
        steps: u64,
        fixed_levels: impl FnOnce() -> Option<Vec<Option<u32>>>,
    ) -> std::result::Result<BitDiagram, TooHard> {
        BitDiagram::new(
            &self.options,
            &self.circuit,
            self.wires(),
            &self.tree_order,
            steps,
            fixed_levels,
        )
    }

    /// Behaves as a model does that is too tangled for every other back end.
    #[doc(hidden)]
    pub fn using_only(self, back_end: BackEnd) -> Self {
        Self { back_end: Some(back_end), memo: Memo::default(), ..self }
    }

    #[cfg(test)]
    pub(crate) fn without_diagram(self) -> Self {
        self.using_only(BackEnd::Solver)
    }
}
