//! Counting, listing and testing the rows of a space that has ranges.

use foldhash::HashMap;
use itertools::Itertools;
use knobwise_expr::Expr;
use num_bigint::BigUint;

use super::Space;
use crate::Configurations;
use crate::error::{Result, refuse};
use crate::logic::{Gate, Wire};
use crate::projection::{Effort, check_rows};

/// Rows that only a test tells from invalid ones are counted one by one, up to so many.
const MOST_TRIED: u32 = 200_000;

impl Space {
    pub(crate) fn has_ranges(&self) -> bool {
        self.options.iter().any(|option| option.range().is_some())
    }

    /// Makes the given values of ranges levels, so that rows can hold them. Values outside a range
    /// are passed over. Other levels move, so this is for a model's space before it has any rows.
    pub fn with_values(mut self, values: impl IntoIterator<Item = (u32, Vec<f64>)>) -> Self {
        for (option, values) in values {
            self.options[option as usize].add_values(values);
            self.memo = Default::default();
        }
        self
    }

    /// Refuses if one of `options` has values that are no level, so that no list holds them all.
    pub fn require_listable(&self, options: &[u32], cure: &str) -> Result<()> {
        for option in options.iter().map(|&option| &self.options[option as usize]) {
            if self.rows.is_none()
                && option.range().is_some_and(|range| range.unlisted() != Some(0))
            {
                refuse!("the values of `{}` ({}) cannot be listed", option.name, option.describe(); "{cure}");
            }
        }
        Ok(())
    }

    /// The number of valid configurations, with every value of each range.
    pub fn exact_count(&self) -> Result<BigUint> {
        self.exact_count_within(Effort::Full)
    }

    pub(super) fn exact_count_within(&self, effort: Effort) -> Result<BigUint> {
        let options = self.all_options();
        if self.require_listable(&options, "").is_ok() {
            return self.project(&options).count_within(effort);
        }
        let (pieces, mut unlisted) = (self.pieces(), Vec::new());
        for (index, option) in self.options.iter().enumerate() {
            let Some(count) = option.range().map_or(Some(0), |range| range.unlisted()) else {
                refuse!("`{}` is continuous, so the configurations have no number", option.name; "give it a `step`");
            };
            // What is no level must all lie in one piece, the last.
            let starts = pieces.space.options[index]
                .on_levels()
                .map(|level| pieces.original(index, level))
                .collect_vec();
            let last = starts[starts.len() - 1];
            let is_cut = starts.len() > 1
                && option.range().is_some_and(|range| !range.is_complete_up_to(last));
            if count > 0 && (is_cut || !self.tested_wires(&options).is_empty()) {
                refuse!("`{}` has too many values to count under these constraints", option.name; "narrow its range");
            }
            unlisted.push((last, count));
        }
        self.weighted_count(&options, effort, |option, first| {
            if first == unlisted[option].0 { unlisted[option].1 } else { 0 }
        })
    }

    /// The rows of all valid combinations of pieces. `more` is given an option and a piece's first
    /// level, and adds to its number of levels.
    fn weighted_count(
        &self,
        options: &[u32],
        effort: Effort,
        more: impl Fn(usize, u32) -> u128,
    ) -> Result<BigUint> {
        let pieces = self.pieces();
        Ok(pieces.space.project(options).any_compiled(effort)?.weighted_count(|position, level| {
            let (first, last) = pieces.piece(self, options[position] as usize, level);
            u128::from(last - first + 1) + more(options[position] as usize, first)
        }))
    }

    pub(crate) fn count_with_ranges(&self, options: &[u32], effort: Effort) -> Result<BigUint> {
        let most = self.weighted_count(options, effort, |_, _| 0)?;
        match self.tested_wires(options).first() {
            None => Ok(most),
            Some(_) if most <= MOST_TRIED.into() => Ok(self.all_with_ranges(options)?.len().into()),
            Some(&wire) => {
                let rule = self.rules.iter().find(|rule| rule.wire == wire).expect("a rule's wire");
                refuse!(
                    "the configurations cannot be counted, since the rule that {} can only be tried on each", rule.text;
                    "draw a fixed number of them, or give its options fewer values"
                )
            }
        }
    }

    pub(crate) fn all_with_ranges(&self, options: &[u32]) -> Result<Configurations> {
        let most = self.weighted_count(options, Effort::Full, |_, _| 0)?;
        check_rows(&most, options.len(), "listing the space", "draw a sample of it")?;
        let (pieces, mut rows) = (self.pieces(), Configurations::new(options.to_vec()));
        for row in pieces.space.project(options).all()?.iter() {
            let levels = options.iter().zip(row).map(|(&option, &level)| {
                let (first, last) = pieces.piece(self, option as usize, level);
                first..=last
            });
            levels.multi_cartesian_product().for_each(|row| rows.push(&row));
        }
        Ok(rows.take(&self.passing_tests(&rows)).sorted())
    }

    /// The indexes of the valid ones among `rows`. Of the tests that are more than a bound, only
    /// those count whose options the rows all set.
    pub(crate) fn valid_with_ranges(&self, rows: &Configurations) -> Result<Vec<u32>> {
        let pieces = self.pieces();
        let fitting = pieces.space.project(rows.options()).valid_rows(&pieces.listed_rows(rows))?;
        Ok(self
            .passing_tests(&rows.take(&fitting))
            .into_iter()
            .map(|at| fitting[at as usize])
            .collect())
    }

    /// The rules that hold such a test and name only `options`.
    pub(crate) fn tested_wires(&self, options: &[u32]) -> Vec<Wire> {
        let is_test = |gate: usize| matches!(self.circuit.gates[gate], Gate::Test { .. });
        let is_tested = |&wire: &Wire| {
            self.circuit.cone([wire]).into_iter().any(is_test)
                && self
                    .circuit
                    .support([wire])
                    .iter()
                    .all(|option| options.binary_search(option).is_ok())
        };
        self.wires().into_iter().filter(is_tested).collect()
    }

    fn passing_tests(&self, rows: &Configurations) -> Vec<u32> {
        let broken =
            self.first_false(&self.tested_wires(rows.options()), &rows.widened(self.options.len()));
        broken.iter().positions(Option::is_none).map(|row| row as u32).collect()
    }

    /// For each row over all options, the first of `wires` that is false.
    pub(super) fn first_false(&self, wires: &[Wire], rows: &Configurations) -> Vec<Option<u32>> {
        let bound = |(index, gate): (usize, &Gate)| match gate {
            Gate::Test { text, .. } => Some((index, self.bind(&Expr::parse(text).ok()?).ok()?)),
            _ => None,
        };
        let tests: HashMap<_, _> =
            self.circuit.gates.iter().enumerate().filter_map(bound).collect();
        let options = &self.options;
        self.circuit.first_false(wires, rows, |gate, row| match self.circuit.gates[gate] {
            Gate::AtLeast { option, bits } => {
                options[option as usize].number(row[option as usize]) >= f64::from_bits(bits)
            }
            _ => tests.get(&gate).is_some_and(|(test, terms)| {
                test.test(&|name| terms[name].value(options, row)) == Ok(true)
            }),
        })
    }
}
