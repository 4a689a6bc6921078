//! Covering arrays: few valid rows that hold every satisfiable combination of `t` values.
//!
//! A first array is built by first fit, and local search then makes it smaller. Nothing here counts
//! the valid rows. Work is measured in steps and never by a clock, so a seed always gives the same rows.

mod bits;
mod bound;
mod build;
mod combinations;
mod fill;
mod grid;
mod limits;
mod literal;
mod rules;
mod scan;
mod shrink;
mod tally;
mod values;

use itertools::Itertools;
use knobwise_numeric::Random;

use limits::Budget;
pub use limits::{MAX_CELLS, MAX_SHORTER_COMBINATIONS};
pub use literal::{Literal, NO_LEVEL};
pub use rules::Solve;
use rules::{Formula, Meaning, Rules, Table};
pub use tally::Tally;
use values::Values;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    /// The SAT solver gave up.
    Unanswered,
    /// There are so many combinations of fewer than `t` values.
    Combinations(f64),
    /// More rows than the request allows.
    Rows,
    /// At least so many rows of so many values.
    Cells { rows: usize, values: usize },
}

/// The valid rows, of which there is at least one.
pub enum Valid<'a> {
    /// `helpers` are binary variables after the options. Unit propagation gives them from those.
    Solutions {
        clauses: &'a [Vec<Literal>],
        helpers: usize,
        solve: Solve<'a>,
    },
    Listed(&'a [&'a [u32]]),
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// How many levels each option has.
    pub levels: &'a [u32],
    /// What is combined. Options without any of these take whatever levels suit. To lack a level
    /// that the option does not have is a value of every row.
    pub values: &'a [Literal],
    pub t: usize,
    /// Valid rows whose combinations need no other. They may have [`NO_LEVEL`].
    pub given: &'a [Vec<u32>],
    /// If set, so many rows cover as much as they can.
    pub size: Option<usize>,
    /// Multiplies the steps of the search. With 0 there is none.
    pub effort: f64,
    pub seed: u64,
    pub most_rows: usize,
}

pub struct Array {
    /// The request's, or less if no row has so many values.
    pub t: usize,
    /// Without the given ones.
    pub rows: Vec<Vec<u32>>,
    /// If `size` rows were not enough for the search to cover everything.
    pub tally: Option<Tally>,
    /// With `size`, random rows to make up for those that are missing or repeated.
    pub spare: Vec<Vec<u32>>,
}

/// Rows that hold, with the given ones, each satisfiable combination of `t` values.
pub fn cover(valid: Valid<'_>, request: &Request<'_>) -> Result<Array, Refusal> {
    with_rules(valid, request, cover_by)
}

/// How many of the satisfiable combinations the given rows hold.
pub fn tally(valid: Valid<'_>, request: &Request<'_>) -> Result<Tally, Refusal> {
    limits::check_values(request.values, request.t)?;
    with_rules(valid, request, |rules, request| {
        let all = cover_by(rules, &Request { given: &[], size: None, effort: 0.0, ..*request })?;
        Tally::new(request.values, all.t, request.given, &all.rows)
    })
}

fn with_rules<T>(
    valid: Valid<'_>,
    request: &Request<'_>,
    work: impl FnOnce(&mut dyn Rules, &Request<'_>) -> Result<T, Refusal>,
) -> Result<T, Refusal> {
    let levels = request.levels.to_vec();
    let rules: &mut dyn Rules = match valid {
        Valid::Listed(rows) => &mut Table::new(levels, rows)?,
        Valid::Solutions { clauses, helpers, solve } => {
            let examined = request.values.iter().map(|value| value.variable()).collect_vec();
            let (options, levels) = (levels.len(), [levels, vec![2; helpers]].concat());
            &mut Formula::new(levels, options, clauses, solve, &examined)?
        }
    };
    // A level that all valid rows have is never unknown.
    let mut given = request.given.to_vec();
    for level in levels_to_cover(request) {
        if let Meaning::Constant(true) = rules.meaning(level) {
            given.iter_mut().for_each(|row| row[level.variable()] = level.level());
        }
    }
    work(rules, &Request { given: &given, ..*request })
}

fn cover_by(rules: &mut dyn Rules, request: &Request<'_>) -> Result<Array, Refusal> {
    let random = &mut Random::new(request.seed, "covering");
    let mut values = Values::new(rules, &levels_to_cover(request), request.given)?;
    // Forced and equal values are gone, so what is left is covered in combinations of up to `t`.
    let longest = request.t.clamp(1, values.groups.len().max(1));
    let mut rows = first_array(rules, &mut values, longest, request.most_rows, random)?;
    let budget = Budget::new(rows.len(), values.len(), longest, request.effort);
    // A far smaller size cannot be reached.
    if request.size.is_none_or(|size| 2 * size > rows.len()) {
        let enough = request.size.unwrap_or(0);
        rows = shrink::shrink(rules, &values, longest, rows, enough, budget, random);
    }
    let request = &Request { t: keep_longest(rules, request, &mut rows), ..*request };

    let shown = |rules: &dyn Rules, rows: Vec<Vec<u32>>| {
        rows.into_iter().map(|row| rules.options_of(&row)).collect_vec()
    };
    let mut tally = None;
    if let Some(size) = request.size.filter(|&size| size < rows.len()) {
        limits::check_values(request.values, request.t)?;
        let steps = Budget::new(size, values.len(), longest, request.effort).total;
        let filled = fill::fill(rules, request, &rows, size, steps, random);
        let [some, all] = [filled.clone(), std::mem::replace(&mut rows, filled)]
            .map(|rows| [request.given.to_vec(), shown(rules, rows)].concat());
        tally = Some(Tally::new(request.values, request.t, &some, &all)?);
    }
    let missing = request.size.map(|size| size - rows.len());
    let spare = 0..missing.map_or(0, |missing| missing + missing / 4 + 8);
    let spare = spare.map(|_| build::random_row(rules, &values, &[], random)).try_collect()?;
    Ok(Array { t: request.t, rows: shown(rules, rows), tally, spare: shown(rules, spare) })
}

/// Lowers `t` to the most values that a row has, and drops the rows that have fewer.
fn keep_longest(rules: &dyn Rules, request: &Request<'_>, rows: &mut Vec<Vec<u32>>) -> usize {
    let held = |row: &Vec<u32>| {
        request.values.iter().filter(|value| value.is_shown_by(row)).take(request.t).count()
    };
    let lengths = rows.iter().map(|row| held(&rules.options_of(row))).collect_vec();
    let t = request.given.iter().map(held).chain(lengths.iter().copied()).max().unwrap_or(0);
    let mut lengths = lengths.into_iter();
    rows.retain(|_| lengths.next() == Some(t));
    t.max(1)
}

fn first_array(
    rules: &mut dyn Rules,
    values: &mut Values,
    t: usize,
    most_rows: usize,
    random: &mut Random,
) -> Result<Vec<Vec<u32>>, Refusal> {
    limits::check_combinations(values.groups.iter().map(Vec::len), t)?;
    if rules.listing().is_none() {
        let fitting = (MAX_CELLS / values.len().max(1) as u64) as usize;
        if bound::exceeds(rules, values, t, most_rows.min(fitting))? {
            limits::check_cells(most_rows.min(fitting) + 1, values.len())?;
            return Err(Refusal::Rows);
        }
        if t > 2 {
            // This finds the impossible pairs, each of which stands for many longer combinations.
            build::build(rules, values, 2, most_rows, random)?;
        }
    }
    let mut rows = build::build(rules, values, t, most_rows, random)?;
    if rows.is_empty() && values.given.len() == 0 {
        rows.push(build::random_row(rules, values, &[], random)?);
    }
    Ok(rows)
}

/// To cover that an option lacks a level, it is enough to cover each of its others.
fn levels_to_cover(request: &Request<'_>) -> Vec<Literal> {
    let (negated, mut levels): (Vec<Literal>, Vec<_>) =
        request.values.iter().partition(|value| value.is_negated());
    for (option, own) in &negated.into_iter().sorted().chunk_by(|value| value.variable()) {
        let own = own.take(2).collect_vec();
        let admitted = |&level: &u32| own.iter().any(|value| value.admits(level));
        let others = (0..request.levels[option]).filter(admitted);
        levels.extend(others.map(|level| Literal::is(option, level)));
    }
    levels
}
