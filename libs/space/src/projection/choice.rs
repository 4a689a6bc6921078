//! Chooses what a model is compiled to, and how much work that may take.
//!
//! Work is counted and never timed, and no answer depends on what was asked before.

use std::sync::{Arc, OnceLock};

use knobwise_counting::{Limits, TooHard};
use knobwise_wording::message;
use num_bigint::BigUint;

use super::Projection;
use crate::compiled::Compiled;
use crate::decomposition::Decomposition;
use crate::diagram::{BitDiagram, Diagram};
use crate::error::Result;
use crate::logic::Phase;
use crate::{Error, Space};

type Outcome<T> = std::result::Result<T, TooHard>;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Effort {
    /// A few seconds, for what the SAT solver can do as well.
    Quick,
    /// About a minute, for what cannot be done without a count.
    Full,
}

impl Effort {
    pub fn limits(self) -> Limits {
        let steps = if self == Self::Quick { 1_000_000_000 } else { 15_000_000_000 };
        Limits { steps, bytes: 800 << 20 }
    }
}

/// The only form that a space may use. Tests compare the forms with it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BackEnd {
    Diagram,
    Dnnf,
    Solver,
}

/// Something that is tried with each effort at most once.
pub(crate) struct Attempts<T>([OnceLock<Outcome<T>>; 2]);

impl<T> Default for Attempts<T> {
    fn default() -> Self {
        Self(Default::default())
    }
}

impl<T> Attempts<T> {
    fn within(&self, effort: Effort, attempt: impl Fn(Effort) -> Outcome<T>) -> Outcome<&T> {
        let outcome = match self.0[0].get_or_init(|| attempt(Effort::Quick)) {
            Err(TooHard::Steps) if effort == Effort::Full => {
                self.0[1].get_or_init(|| attempt(effort))
            }
            quick => quick,
        };
        outcome.as_ref().map_err(|&limit| limit)
    }
}

impl Space {
    fn may_use(&self, back_end: BackEnd) -> Outcome<()> {
        if self.back_end.is_none_or(|only| only == back_end) {
            Ok(())
        } else {
            Err(TooHard::Memory)
        }
    }

    fn bit_diagram(&self, effort: Effort) -> Outcome<&BitDiagram> {
        self.may_use(BackEnd::Diagram)?;
        let fixed_levels = || {
            let whole = self.project(&self.all_options());
            let Some(Ok(rows)) = self.is_clausal().then(|| whole.decomposition(Effort::Quick))
            else {
                return whole.solver(Phase::Random(0)).fixed_levels().ok();
            };
            let mut spans = vec![(u32::MAX, 0); self.options().len()];
            rows.for_each_level(|at, level| {
                spans[at] = (spans[at].0.min(level), spans[at].1.max(level))
            });
            Some(spans.into_iter().map(|(low, high)| (low == high).then_some(low)).collect())
        };
        let steps = |effort| match effort {
            Effort::Quick if self.is_clausal() => 5_000_000,
            Effort::Quick => 40_000_000,
            Effort::Full if self.is_clausal() => 40_000_000,
            Effort::Full => 150_000_000,
        };
        self.bit_diagrams().within(effort, |effort| self.compile(steps(effort), fixed_levels))
    }
}

impl Projection<'_> {
    pub(super) fn diagram(&self, effort: Effort) -> Outcome<&Diagram> {
        self.derived.diagram.within(effort, |effort| match self.table() {
            Some(rows) => Ok(Diagram::from_rows(rows)),
            None => {
                let whole = self.space.bit_diagram(effort)?;
                whole.diagram(self.space.options(), &self.options).ok_or(TooHard::Memory)
            }
        })
    }

    pub(super) fn decomposition(&self, effort: Effort) -> Outcome<&Arc<Decomposition>> {
        if self.space.rows.is_some() {
            return Err(TooHard::Memory);
        }
        self.space.may_use(BackEnd::Dnnf)?;
        self.derived.decomposition.within(effort, |effort| {
            let (cnf, options) = (self.space.cnf(), self.space.options());
            Decomposition::new(cnf, options, &self.options, effort.limits()).map(Arc::new)
        })
    }

    /// The form that samples come from. Each numbers the rows in its own way, so a diagram goes
    /// first: with it, a seed gives the rows that it has always given.
    pub fn compiled(&self, effort: Effort) -> Result<Compiled<'_>> {
        let diagram = |effort| self.diagram(effort).map(Compiled::Diagram);
        (diagram(Effort::Quick))
            .or_else(|_| self.decomposition(effort).map(Compiled::Decomposed))
            .or_else(|limit| diagram(effort).map_err(|_| too_hard(limit)))
    }

    /// The form that is the soonest at hand, for questions to which both give one answer.
    pub fn any_compiled(&self, effort: Effort) -> Result<Compiled<'_>> {
        match self.space.is_clausal().then(|| self.decomposition(Effort::Quick)) {
            Some(Ok(rows)) => Ok(Compiled::Decomposed(rows)),
            _ => self.compiled(effort),
        }
    }

    /// For a model without ranges.
    pub(super) fn count_of_model(&self, effort: Effort) -> Result<BigUint> {
        let is_decomposed = self.space.is_clausal() && self.decomposition(Effort::Quick).is_ok();
        // Its layers can be far larger than a diagram itself.
        match (self.is_whole() && !is_decomposed).then(|| self.space.bit_diagram(Effort::Quick)) {
            Some(Ok(whole)) => Ok(whole.count()),
            _ => Ok(self.any_compiled(effort)?.weighted_count(|_, _| 1)),
        }
    }
}

pub(crate) fn too_hard(limit: TooHard) -> Error {
    let limit = if limit == TooHard::Steps { "effort" } else { "memory" };
    Error::new(message!(
        "the model is too tangled to count within the limit of {limit}";
        "the samplers `solver`, `option-wise`, `t-option-wise`, `covering` and the fixed numeric \
         designs need no count, if `size` is not a share"
    ))
}
