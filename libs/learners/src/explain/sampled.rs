//! Shapley values and pairwise interactions of any model, from its predictions alone.
//!
//! An option that is not known takes its value from a *background* row. Only the options in which
//! a row differs from that background row can change the prediction, so only those are tried.
//! Every random choice is paired with its opposite, which cancels most of the error.

use itertools::Itertools;
use knobwise_cores::{blocks, map};
use knobwise_numeric::{Feature, Features, Random};

use super::Shap;
use crate::Model;
use crate::columns::mean;

/// A model is asked about this many rows at once, since some prepare themselves for each call.
const ROWS_A_CALL: usize = 20_000;

/// A model and the rows that it is explained on.
pub struct BlackBox<'a> {
    pub model: &'a dyn Model,
    /// The rows to explain, and then the background.
    pub features: &'a Features,
    pub explained: usize,
    /// Each column's group, numbered from 0. The groups are the players.
    pub groups: &'a [usize],
    pub seed: u64,
}

/// A row that takes each group from one of two rows.
struct Mixture<'a> {
    columns: &'a [Feature],
    columns_of_groups: &'a [Vec<usize>],
    sources: [usize; 2],
    codes: Vec<u32>,
}

impl Mixture<'_> {
    /// Takes the group from the other row.
    fn flip(&mut self, group: usize) {
        for &column in &self.columns_of_groups[group] {
            let [one, other] = self.sources.map(|row| self.columns[column].codes[row]);
            self.codes[column] ^= one ^ other;
        }
    }

    fn ask(&self, asked: &mut [Feature]) {
        asked.iter_mut().zip(&self.codes).for_each(|(column, &code)| column.codes.push(code));
    }
}

/// One explained row against one background row.
struct Contrast {
    row: usize,
    background: usize,
    /// The groups in which they differ, in random order.
    differing: Vec<usize>,
    /// How many of those are known at first, when interactions are taken.
    known: usize,
}

impl BlackBox<'_> {
    /// About how many predictions one row takes for each background row.
    pub fn cost(groups: usize, with_interactions: bool) -> usize {
        if with_interactions { groups * groups / 4 + groups } else { groups }.max(1)
    }

    /// The values add up to each prediction. They are exact if no three groups interact.
    pub fn values(&self) -> Shap {
        let predicted = self.model.predict(self.features);
        let ask = |contrast: &Contrast, mixture: &mut Mixture, asked: &mut [Feature]| {
            // The way back from the row to the background is the reversed order's way there.
            for _ in 0..2 {
                for (place, &group) in contrast.differing.iter().enumerate() {
                    mixture.flip(group);
                    if place + 1 < contrast.differing.len() {
                        mixture.ask(asked);
                    }
                }
            }
        };
        let read = |contrast: &Contrast, answers: &mut &[f64], sums: &mut [f64]| {
            let ends = [predicted[contrast.background], predicted[contrast.row]];
            for (sign, [first, last]) in [(0.5, ends), (-0.5, [ends[1], ends[0]])] {
                let between = answers.split_off(..contrast.differing.len().saturating_sub(1));
                let way = [&first].into_iter().chain(between.into_iter().flatten()).chain([&last]);
                for (&group, (before, after)) in contrast.differing.iter().zip(way.tuple_windows())
                {
                    sums[group] += sign * (after - before);
                }
            }
        };
        Shap {
            values: self.means(self.group_count(), false, ask, read),
            base: mean(&predicted[self.explained..]),
            predicted: predicted[..self.explained].to_vec(),
            interactions: Vec::new(),
        }
    }

    /// As [`Shap::interactions`]. They are exact if no four groups interact.
    pub fn interactions(&self) -> Vec<Vec<f64>> {
        let ask = |contrast: &Contrast, mixture: &mut Mixture, asked: &mut [Feature]| {
            let Contrast { differing, known, .. } = contrast;
            for flipped in [&differing[..*known], differing] {
                flipped.iter().for_each(|&group| mixture.flip(group));
                mixture.ask(asked);
                for (place, &group) in differing.iter().enumerate() {
                    mixture.flip(group);
                    mixture.ask(asked);
                    for &other in &differing[..place] {
                        mixture.flip(other);
                        mixture.ask(asked);
                        mixture.flip(other);
                    }
                    mixture.flip(group);
                }
            }
        };
        let read = |contrast: &Contrast, answers: &mut &[f64], sums: &mut [f64]| {
            let Contrast { differing, known, .. } = contrast;
            let mut next = || *answers.split_off_first().expect("an answer for each question");
            for _ in 0..2 {
                let (neither, mut alone) = (next(), Vec::new());
                for (place, &group) in differing.iter().enumerate() {
                    alone.push(next());
                    for (earlier, &other) in differing[..place].iter().enumerate() {
                        let sign = if (place < *known) == (earlier < *known) { 0.5 } else { -0.5 };
                        let (high, low) = (group.max(other), group.min(other));
                        sums[high * (high - 1) / 2 + low] +=
                            sign * (next() - alone[place] - alone[earlier] + neither);
                    }
                }
            }
        };
        let count = self.group_count();
        self.means(count * count.saturating_sub(1) / 2, true, ask, read)
    }

    fn group_count(&self) -> usize {
        self.groups.iter().max().map_or(0, |last| last + 1)
    }

    /// For each of `outputs` and each row, the mean over the background of what `read` adds up
    /// from the predictions that `ask` asks for. Each mixture starts as the background row.
    fn means(
        &self,
        outputs: usize,
        with_interactions: bool,
        ask: impl Fn(&Contrast, &mut Mixture, &mut [Feature]) + Sync,
        read: impl Fn(&Contrast, &mut &[f64], &mut [f64]) + Sync,
    ) -> Vec<Vec<f64>> {
        let (columns, backgrounds) =
            (self.features.columns(), self.explained..self.features.rows());
        let of_group = |group| self.groups.iter().positions(|&own| own == group).collect_vec();
        let columns_of_groups = &(0..self.group_count()).map(of_group).collect_vec();
        let of_rows = |rows: std::ops::Range<usize>| {
            let mut random = Random::new(self.seed, &format!("shap {}", rows.start));
            let (mut asked, mut contrasts) = (self.features.take(&[]).columns().to_vec(), vec![]);
            for (row, background) in rows.clone().cartesian_product(backgrounds.clone()) {
                let differs = |&at: &usize| columns[at].codes[row] != columns[at].codes[background];
                let mut differing =
                    columns_of_groups.iter().positions(|own| own.iter().any(differs)).collect_vec();
                random.shuffle(&mut differing);
                let known = random.below(differing.len() + 1);
                let contrast = Contrast { row, background, differing, known };
                let codes = columns.iter().map(|column| column.codes[background]).collect();
                let sources = [row, background];
                ask(
                    &contrast,
                    &mut Mixture { columns, columns_of_groups, sources, codes },
                    &mut asked,
                );
                contrasts.push(contrast);
            }
            let count = asked.first().map_or(0, |column| column.codes.len());
            let answers = self.model.predict(&Features::new(count, asked));
            let (mut answers, mut sums) = (&answers[..], vec![vec![0.0; outputs]; rows.len()]);
            for contrast in &contrasts {
                read(contrast, &mut answers, &mut sums[contrast.row - rows.start]);
            }
            sums
        };
        let cost = backgrounds.len() * Self::cost(self.group_count(), with_interactions);
        let pieces = blocks(self.explained, (ROWS_A_CALL / cost.max(1)).max(1));
        let sums = map("explaining rows", pieces, of_rows).concat();
        let mean =
            |output: usize| sums.iter().map(|row| row[output] / backgrounds.len() as f64).collect();
        (0..outputs).map(mean).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{Table, rugged};

    struct Formula(fn(&[f64]) -> f64);

    impl Model for Formula {
        fn predict(&self, features: &Features) -> Vec<f64> {
            let row = |row| features.columns().iter().map(|it| it.value(row)).collect_vec();
            (0..features.rows()).map(|index| self.0(&row(index))).collect()
        }

        fn describe(&self) -> String {
            String::new()
        }
    }

    const GROUPS: [usize; 6] = [0, 1, 2, 1, 3, 4];
    const EXPLAINED: usize = 6;

    /// The Shapley interaction index of the groups in `of`, by its definition.
    fn index(model: &Formula, features: &Features, row: usize, of: u32) -> f64 {
        let worth = |known: u32| {
            let mixed = |background| {
                let source = |group: usize| if known >> group & 1 == 1 { row } else { background };
                let columns = features.columns().iter().zip(GROUPS);
                model.0(&columns.map(|(column, group)| column.value(source(group))).collect_vec())
            };
            mean(&(EXPLAINED..features.rows()).map(mixed).collect_vec())
        };
        crate::fixtures::shapley_index(5, of, worth)
    }

    #[test]
    fn low_orders_equal_brute_force_and_any_values_sum_to_the_prediction() {
        let features = &Table::random(0, 15, &[2, 5, 3, 2, 50, 2], rugged).features;
        let pairs = Formula(|x| x[0] * x[1] * x[3] + x[2] * x[4].sqrt() - 3.0 * x[0]);
        let triples = Formula(|x| x[0] * x[1] * x[2] + x[2] * x[3] * x[4] + x[0] * x[4]);
        let on =
            |model| BlackBox { model, features, explained: EXPLAINED, groups: &GROUPS, seed: 1 };
        let (exact, rough, interactions) =
            (on(&pairs).values(), on(&triples).values(), on(&triples).interactions());
        for row in 0..EXPLAINED {
            let sum: f64 = rough.values.iter().map(|values| values[row]).sum();
            assert!((rough.base + sum - rough.predicted[row]).abs() < 1e-9);
            let mut of_pairs = interactions.iter();
            for high in 0..5 {
                let value = index(&pairs, features, row, 1 << high);
                assert!((exact.values[high][row] - value).abs() < 1e-9);
                for low in 0..high {
                    let value = index(&triples, features, row, 1 << high | 1 << low);
                    assert!((of_pairs.next().unwrap()[row] - value).abs() < 1e-9);
                }
            }
        }
        assert!(rough.values[4].iter().all(|&value| value == 0.0), "the last group is idle");
    }
}
