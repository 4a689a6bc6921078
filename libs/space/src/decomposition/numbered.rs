//! Numbers the rows of a decision-DNNF that have a given distance.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use knobwise_counting::{Cheapest, Condition, Limits, Lit, Numbering, TooHard};
use num_bigint::BigUint;

use super::Decomposition;
use crate::diagram::Weights;
use crate::option::Literal;

/// The oldest conditions are forgotten beyond this, and counted again if they are needed.
const CONDITION_BYTES: usize = 300 << 20;

pub(crate) struct Numbered {
    rows: Arc<Decomposition>,
    /// In multiples of their greatest common divisor.
    weights: Weights,
    numbering: Numbering,
    /// The sizes that some row has, in ascending order. Each is a stratum.
    sizes: Vec<u64>,
    conditions: Mutex<VecDeque<(Lit, Arc<Condition>)>>,
    /// By literal, from the least to the greatest size of a row in which it holds.
    spans: OnceLock<Vec<RangeInclusive<i64>>>,
}

impl Numbered {
    pub fn new(
        rows: Arc<Decomposition>,
        mut weights: Weights,
        limits: Limits,
    ) -> Result<Self, TooHard> {
        let unit = weights.iter().flatten().copied().fold(0, num_integer::gcd).max(1);
        weights.iter_mut().flatten().for_each(|weight| *weight /= unit);
        let size = |literal| rows.valuing(0, |at, level| weights[at][level as usize])(literal);
        let numbering = Numbering::new(rows.dnnf.clone(), size, limits)?;
        let anything = Condition::default();
        let all = numbering.select(&anything);
        let sizes = all.sizes().filter(|&size| all.count(size) != BigUint::ZERO).collect();
        let (conditions, spans) = Default::default();
        Ok(Self { rows, weights, numbering, sizes, conditions, spans })
    }

    pub fn len(&self) -> usize {
        self.sizes.len()
    }

    /// That `literal` holds. None if it plainly holds in no row of `stratum`.
    pub fn condition(
        &self,
        stratum: usize,
        literal: Literal,
    ) -> Result<Option<Arc<Condition>>, TooHard> {
        let literal = match self.rows.lit(literal) {
            Ok(literal) => literal,
            Err(always) => return Ok(always.then(Arc::default)),
        };
        if !self.spans()[literal.index()].contains(&(self.sizes[stratum] as i64)) {
            return Ok(None);
        }
        let mut known = self.conditions.lock().unwrap_or_else(PoisonError::into_inner);
        let condition = match known.iter().position(|(own, _)| *own == literal) {
            Some(at) => known.remove(at).expect("just found").1,
            None => self.numbering.without(|other| other == !literal)?.into(),
        };
        let mut bytes: usize = known.iter().map(|(_, own)| own.bytes).sum();
        while bytes > CONDITION_BYTES {
            bytes -= known.pop_front().expect("it takes memory").1.bytes;
        }
        known.push_back((literal, condition.clone()));
        Ok(Some(condition))
    }

    /// They spare most conditions in the strata at either end, where few literals can hold.
    fn spans(&self) -> &[RangeInclusive<i64>] {
        self.spans.get_or_init(|| {
            let size = self.rows.valuing(0, |at, level| self.weights[at][level as usize] as i64);
            let [least, greatest] = [1, -1].map(|sign| {
                Cheapest::new(&self.rows.dnnf, |literal| Some(sign * size(literal)))
                    .expect("a space is never empty")
            });
            let [least, greatest] = [&least, &greatest].map(|it| it.with_each_literal(None));
            let span = |it| least.cost(it).unwrap_or(1)..=-greatest.cost(it).unwrap_or(0);
            (0..self.rows.meanings.len() / 2).flat_map(Lit::both).map(span).collect()
        })
    }

    pub fn count(&self, stratum: usize, condition: &Condition) -> BigUint {
        self.numbering.select(condition).count(self.sizes[stratum])
    }

    pub fn row(&self, stratum: usize, condition: &Condition, rank: BigUint, row: &mut [u32]) {
        self.numbering.select(condition).solution(self.sizes[stratum], rank, self.rows.writer(row));
    }

    /// Writes a row that is much like `wanted`, above all at the position `changed`, if there is any.
    pub fn row_like(
        &self,
        stratum: usize,
        condition: &Condition,
        wanted: &[u32],
        changed: usize,
        row: &mut [u32],
    ) -> bool {
        if self.count(stratum, condition) == BigUint::ZERO {
            return false;
        }
        let values = self.rows.values(wanted);
        let change = self.rows.literals[changed][wanted[changed] as usize];
        let misfit = |literal: Lit| match literal == !change {
            true => values.len() as u64,
            false => u64::from(values[literal.variable()] != literal.value()),
        };
        let rows = self.numbering.select(condition);
        rows.solution_like(self.sizes[stratum], misfit, self.rows.writer(row));
        true
    }
}
