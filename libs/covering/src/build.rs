//! The first array, by first fit.
//!
//! Every row is whole and valid at all times. Its pinned part holds the combinations that were
//! put there, and the rest is random, which covers most combinations for free. A missing one goes
//! into the first row whose pins allow it. That may undo what chance had covered, so this repeats
//! until a scan finds nothing. Values join in stages, so that the hard ones are laid out first.

use itertools::Itertools;
use knobwise_numeric::Random;
use knobwise_progress::Progress;

use crate::combinations::Combinations;
use crate::grid::Grid;
use crate::limits::check_cells;
use crate::rules::{Leeway, Rules, apply};
use crate::scan::{self, Next};
use crate::values::Values;
use crate::{Literal, NO_LEVEL, Refusal, bits};

/// The most combinations that one scan collects.
const MOST_COLLECTED: usize = 4_000_000;
/// The most impossible ones that are remembered.
const MOST_REMEMBERED: usize = 16_000_000;
/// So many rows may turn a combination down before it gets a new one.
const MOST_ATTEMPTS: usize = 256;

/// Rows that cover, with the given ones, each satisfiable combination of at most `t` values.
/// If `t` is 2 or more, only values that can stand together are partners afterwards.
pub fn build(
    rules: &mut dyn Rules,
    values: &mut Values,
    t: usize,
    most_rows: usize,
    random: &mut Random,
) -> Result<Vec<Vec<u32>>, Refusal> {
    let mut builder = Builder {
        grid: values.given.clone(),
        pinned: vec![Vec::new(); rules.levels().len()],
        rules,
        values,
        random,
        t,
        most_rows,
        rows: Vec::new(),
        pins: Vec::new(),
        impossible: Combinations::new(t),
        wanted: Vec::new(),
    };
    let (all, mut joined) = (builder.values.len(), 2 * t + 8);
    let progress = Progress::start("building a covering array", all as u64);
    loop {
        knobwise_cores::stop_if_cancelled();
        let missing = builder.missing(joined.min(all))?;
        if missing.len() == 0 && joined >= all {
            return Ok(builder.rows);
        }
        let backwards = |number: &u32| missing.get(*number).iter().rev();
        let order = (0..missing.len() as u32).sorted_by(|a, b| backwards(a).cmp(backwards(b)));
        for number in order {
            builder.place(missing.get(number))?;
        }
        if missing.len() < MOST_COLLECTED {
            progress.set(joined as u64);
            joined = all.min(joined + joined / 4);
        }
    }
}

struct Builder<'a> {
    rules: &'a mut dyn Rules,
    values: &'a mut Values,
    random: &'a mut Random,
    t: usize,
    most_rows: usize,
    /// The given rows, then our own.
    grid: Grid,
    rows: Vec<Vec<u32>>,
    pins: Vec<Vec<u32>>,
    /// For each variable, the rows of the grid in which it is pinned. Given rows are left out.
    pinned: Vec<Vec<u64>>,
    impossible: Combinations,
    wanted: Vec<Literal>,
}

impl Builder<'_> {
    /// Satisfiable combinations of the first `joined` values that no row holds.
    fn missing(&mut self, joined: usize) -> Result<Combinations, Refusal> {
        let Self { rules, values, random, impossible, wanted, .. } = self;
        let (mut missing, mut apart, mut refusal) = (Combinations::new(self.t), Vec::new(), None);
        scan::rare::<1>(&self.grid, &values.partners, self.t, joined, &mut |combination| {
            if impossible.contains(combination) {
                return Next::SkipLarger;
            }
            values.spell(combination, wanted);
            match (rules.witness(wanted, random), combination) {
                (Ok(Some(_)), _) => {
                    missing.add(combination);
                    return if missing.len() < MOST_COLLECTED {
                        Next::Continue
                    } else {
                        Next::Stop
                    };
                }
                (Ok(None), &[left, right]) => apart.push((left, right)),
                (Ok(None), _) if impossible.len() < MOST_REMEMBERED => {
                    impossible.add(combination);
                }
                (Ok(None), _) => {}
                (Err(error), _) => {
                    refusal = Some(error);
                    return Next::Stop;
                }
            }
            Next::SkipLarger
        });
        apart.into_iter().for_each(|(left, right)| values.separate(left, right));
        refusal.map_or(Ok(missing), Err)
    }

    fn place(&mut self, combination: &[u32]) -> Result<(), Refusal> {
        if self.grid.holds(combination) {
            return Ok(());
        }
        self.values.spell(combination, &mut self.wanted);
        let given = self.values.given.len();
        for row in self.candidates(combination) {
            let own = row as usize - given;
            let leeway = Leeway::keeping(&self.pins[own]);
            let levels = &mut self.rows[own];
            let Some(changes) = self.rules.repair(levels, &self.wanted, leeway, self.random) else {
                continue;
            };
            for &change in changes {
                let former = Literal::is(change.variable(), levels[change.variable()]);
                for (level, holds) in [(former, false), (change, true)] {
                    self.values.number(level).inspect(|&value| self.grid.put(row, value, holds));
                }
            }
            apply(changes, levels);
            self.pin_wanted(own);
            return Ok(());
        }
        if self.rows.len() == self.most_rows {
            return Err(Refusal::Rows);
        }
        check_cells(self.grid.len() + 1, self.values.len())?;
        let row = random_row(self.rules, self.values, &self.wanted, self.random)?;
        self.grid.push(self.values.held_by(&row));
        let words = self.grid.len().div_ceil(64);
        self.pinned.iter_mut().for_each(|rows| rows.resize(words, 0));
        self.pins.push(vec![NO_LEVEL; row.len()]);
        self.rows.push(row);
        self.pin_wanted(self.rows.len() - 1);
        Ok(())
    }

    /// Rows in which no other level is pinned. Those that need one more pin at most come first.
    fn candidates(&self, combination: &[u32]) -> Vec<u32> {
        let (mut near, mut far) = (Vec::new(), Vec::new());
        let (first, end) = (self.values.given.len(), self.grid.len());
        if first == end {
            return near;
        }
        let columns = combination
            .iter()
            .map(|&value| (self.grid.column(value), &self.pinned[self.values.variable(value)][..]));
        let columns = columns.collect_vec();
        for word in first / 64..end.div_ceil(64) {
            let (mut fits, mut lacks_one, mut lacks_two) = (u64::MAX, 0, 0);
            for (held, pinned) in &columns {
                fits &= held[word] | !pinned[word];
                lacks_two |= lacks_one & !pinned[word];
                lacks_one |= !pinned[word];
            }
            if fits == 0 {
                continue;
            }
            for (list, rows) in [(&mut near, fits & !lacks_two), (&mut far, fits & lacks_two)] {
                if list.len() < MOST_ATTEMPTS {
                    let rows = bits::members([rows]).map(|bit| 64 * word as u32 + bit);
                    list.extend(rows.filter(|&row| (first..end).contains(&(row as usize))));
                }
            }
            if near.len() >= MOST_ATTEMPTS {
                break;
            }
        }
        near.extend(far);
        near
    }

    fn pin_wanted(&mut self, own: usize) {
        let (row, mut pinned) = ((self.values.given.len() + own) as u32, Vec::new());
        for &level in &self.wanted {
            self.rules.pin(&mut self.pins[own], level, &mut pinned);
        }
        pinned.into_iter().for_each(|at| bits::put(&mut self.pinned[at as usize], row, true));
    }
}

/// A valid row with the levels `wanted`, which some has. The other variables, in random order, get
/// a random one of their values if it still fits.
pub fn random_row(
    rules: &mut dyn Rules,
    values: &Values,
    wanted: &[Literal],
    random: &mut Random,
) -> Result<Vec<u32>, Refusal> {
    let mut row = rules.witness(wanted, random)?.expect("the levels are satisfiable").to_vec();
    if rules.listing().is_some() {
        return Ok(row);
    }
    let (mut pins, mut pinned) = (vec![NO_LEVEL; row.len()], Vec::new());
    wanted.iter().for_each(|&level| rules.pin(&mut pins, level, &mut pinned));
    let mut drawn = values.groups.iter().map(|own| own[random.below(own.len())]).collect_vec();
    random.shuffle(&mut drawn);
    for level in drawn.into_iter().map(|value| values.literals[value as usize]) {
        if pins[level.variable()] != NO_LEVEL {
            continue;
        }
        if let Some(changes) = rules.repair(&mut row, &[level], Leeway::keeping(&pins), random) {
            apply(changes, &mut row);
            rules.pin(&mut pins, level, &mut pinned);
        }
    }
    Ok(row)
}
