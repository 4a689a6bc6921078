//! Keeps the options that have a `when` in step with the others.

use itertools::Itertools;
use knobwise_expr::Bound;
use knobwise_numeric::Random;

use super::Space;
use crate::logic::Term;
use crate::{ConfigOption, Configurations};

/// Each option that has a `when`, with its test.
pub(super) struct Conditions {
    tests: Vec<(usize, Bound)>,
    terms: Vec<Term>,
}

impl Space {
    pub(crate) fn has_conditions(&self) -> bool {
        self.options.iter().any(|option| option.when.is_some())
    }

    fn conditions(&self) -> &Conditions {
        self.memo.conditions.get_or_init(|| {
            let (names, terms): (Vec<&str>, Vec<Term>) = self.terms().into_iter().unzip();
            let bound = |(index, option): (usize, &ConfigOption)| {
                Some((index, option.when.as_ref()?.test.bind(&names).ok()?))
            };
            Conditions { tests: self.options.iter().enumerate().filter_map(bound).collect(), terms }
        })
    }

    /// Makes each option of a `row` over all options inactive if its `when` fails, and draws it a
    /// value if that holds and it has none. Other rules may still be broken.
    pub fn settle_conditions(&self, row: &mut [u32], random: &mut Random) {
        self.settle(row, |_| true, |option| self.options[option].draw_level(random));
    }

    /// The same for `rows` that give each of their options a value, which it keeps if it is active.
    /// A condition on an option that they lack counts as met.
    pub(crate) fn deactivated(&self, rows: &Configurations) -> Configurations {
        if !self.has_conditions() {
            return rows.clone();
        }
        let is_set = |option: usize| rows.options().binary_search(&(option as u32)).is_ok();
        let mut settled = Configurations::new(self.all_options());
        for given in rows.widened(self.options.len()).iter() {
            let mut row = given.to_vec();
            self.settle(&mut row, is_set, |option| given[option]);
            settled.push(&row);
        }
        settled.project(rows.options())
    }

    fn settle(
        &self,
        row: &mut [u32],
        is_set: impl Fn(usize) -> bool,
        mut value: impl FnMut(usize) -> u32,
    ) {
        let Conditions { tests, terms } = self.conditions();
        let is_decided = |(option, test): &&(usize, Bound)| {
            let mut is_decided = is_set(*option);
            test.visit_names(&mut |name| is_decided &= is_set(terms[name.index].option()));
            is_decided
        };
        let tests = tests.iter().filter(is_decided).collect_vec();
        // Conditions form no cycle, so each pass settles at least one more for good.
        for _ in 0..tests.len() {
            let mut has_changed = false;
            for &(option, test) in &tests {
                let holds = test.test(&|name| terms[name].value(&self.options, row)) == Ok(true);
                if holds == (row[*option] == 0) {
                    row[*option] = if holds { value(*option) } else { 0 };
                    has_changed = true;
                }
            }
            if !has_changed {
                break;
            }
        }
    }
}
