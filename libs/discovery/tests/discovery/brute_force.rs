//! Exhaustive search against trying every rule, with the qualities written out from the docs.

use itertools::Itertools;
use knobwise_discovery::{Direction, Quality, Search, discover};
use knobwise_numeric::{Features, Random};

use crate::{QUALITIES, random_features, structured_target};

/// The rows of every rule of up to `depth` conditions, and how many conditions it has.
fn every_rule(features: &Features, depth: usize) -> Vec<(Vec<usize>, usize)> {
    let mut rules = vec![((0..features.rows()).collect::<Vec<_>>(), 0)];
    for column in features.columns() {
        for (rows, conditions) in rules.clone().into_iter().filter(|rule| rule.1 < depth) {
            let levels = column.levels.len() as u32;
            for (low, high) in
                (0..levels).flat_map(|low| (low..levels).map(move |high| (low, high)))
            {
                let inside = rows.iter().filter(|&&row| (low..=high).contains(&column.codes[row]));
                rules.push((inside.copied().collect(), conditions + 1));
            }
        }
    }
    rules.retain(|rule| rule.0.len() < features.rows());
    rules
}

struct Judge<'a> {
    search: &'a Search,
    target: &'a [f64],
    ranks: Vec<f64>,
    on_offer: usize,
    earlier: Vec<Vec<usize>>,
    /// Per row, what is known: its bin's probability, or the mean of its value or rank.
    known: Vec<f64>,
}

impl Judge<'_> {
    fn bin(&self, row: usize) -> usize {
        let bins = (self.ranks.len() / 8).clamp(2, 16) as f64;
        (self.ranks[row] * bins / self.ranks.len() as f64) as usize
    }

    fn value(&self, row: usize) -> f64 {
        if matches!(self.search.quality, Quality::MeanShift(_)) {
            self.target[row]
        } else {
            self.ranks[row]
        }
    }

    fn used_bins(&self) -> f64 {
        (0..self.ranks.len()).map(|row| self.bin(row)).unique().count() as f64
    }

    fn learn(&mut self, rows: &[usize], prior: f64) {
        let (counts, size) = (rows.iter().map(|&row| self.bin(row)).counts(), rows.len() as f64);
        let mean = rows.iter().map(|&row| self.value(row)).sum::<f64>() / size;
        let total = size + prior * self.used_bins();
        for &row in rows {
            let probability = (counts[&self.bin(row)] as f64 + prior) / total;
            self.known[row] = if self.search.quality == Quality::Kl { probability } else { mean };
        }
    }

    fn quality(&self, rows: &[usize], conditions: usize) -> f64 {
        let (size, all) = (rows.len() as f64, self.ranks.len() as f64);
        let shift = |direction| {
            let sum: f64 = rows.iter().map(|&row| self.value(row) - self.known[row]).sum();
            [sum.abs(), sum, -sum][direction as usize]
        };
        match self.search.quality {
            Quality::MeanShift(direction) => shift(direction) / size * size.powf(self.search.gamma),
            Quality::MannWhitney(direction) => shift(direction) / (size * (all - size)).sqrt(),
            Quality::Kl => {
                // The marginal likelihood, as each row's probability given the rows before it.
                let (mut counts, half_bins) = ([0.5; 16], self.used_bins() / 2.0);
                let rules: f64 =
                    (1..=conditions).map(|it| self.on_offer as f64 / it as f64).product();
                let mut gain = -(rules.ln() - 1.0).max(0.0);
                for (before, &row) in rows.iter().enumerate() {
                    gain += (counts[self.bin(row)] / (before as f64 + half_bins) / self.known[row])
                        .ln();
                    counts[self.bin(row)] += 1.0;
                }
                gain / size * (size / all).powf((1.0 + self.search.gamma) / 2.0)
            }
        }
    }

    fn admits(&self, rows: &[usize]) -> bool {
        let distinct = |earlier: &Vec<usize>| {
            let shared = rows.iter().filter(|row| earlier.binary_search(row).is_ok()).count();
            2 * shared <= rows.len() + earlier.len() - shared
        };
        rows.len() >= self.ranks.len() / 20 && self.earlier.iter().all(distinct)
    }
}

#[test]
fn exhaustive_search_equals_brute_force() {
    assert_eq!(
        [Direction::Both, Direction::Higher, Direction::Lower].map(|it| it as usize),
        [0, 1, 2]
    );
    let (mut random, mut compared) = (Random::new(0, "brute force"), 0);
    for (case, quality) in QUALITIES.into_iter().cycle().take(40).enumerate() {
        let features = random_features(80 + random.below(120), &[3, 2, 4, 2], &mut random);
        let mut target = structured_target(&features, &mut random);
        if case % 3 == 0 {
            target.iter_mut().for_each(|value| *value = (*value * 3.0).round());
        }
        let (gamma, depth, novelty) = (random.unit(), 2 + case % 3, case % 4 > 0);
        let search = Search {
            quality,
            gamma,
            depth,
            novelty,
            width: None,
            chance_percent: None,
            ..Search::default()
        };
        let rank = |value: &f64| {
            target.iter().map(|it| f64::from(it < value) + f64::from(it <= value)).sum::<f64>()
                / 2.0
        };
        let (ranks, known) = (target.iter().map(rank).collect(), target.clone());
        let on_offer = every_rule(&features, 1).len();
        let mut judge =
            Judge { search: &search, target: &target, ranks, on_offer, earlier: vec![], known };
        judge.learn(&(0..target.len()).collect_vec(), 0.0);

        let rules = every_rule(&features, depth);
        let mut found = discover(&search, &features, &target).rules.into_iter();
        for _ in 0..search.subgroups {
            let best_of = |wanted: &dyn Fn(&[usize]) -> bool| {
                let rules = rules.iter().filter(|rule| wanted(&rule.0));
                rules.map(|(rows, conditions)| judge.quality(rows, *conditions)).fold(0.0, f64::max)
            };
            let best = best_of(&|rows| judge.admits(rows));
            let Some(rule) = found.next() else {
                assert!(best < 1e-6, "case {case}: missed a rule of quality {best}");
                break;
            };
            let rows = rule.select(&features).unwrap().ones().collect_vec();
            let reached = best_of(&|other| other == rows);
            assert!(
                judge.admits(&rows) && reached > best - 1e-6,
                "case {case}: {reached} < {best}"
            );
            if novelty {
                judge.learn(&rows, 0.5);
            }
            judge.earlier.push(rows);
            compared += 1;
        }
    }
    assert!(compared > 150, "{compared}");
}
