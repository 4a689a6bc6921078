//! Finds a candidate with a high score, without scoring them all.

use std::collections::HashSet;

use knobwise_numeric::Random;

use super::Search;
use crate::candidates::{Candidate, Key};

pub(super) type Score<'a> = &'a dyn Fn(&[&[f64]]) -> Vec<f64>;

/// The untried candidates that were scored so far.
pub(super) struct Climb<'a> {
    search: &'a Search,
    score: Score<'a>,
    offered: HashSet<Key>,
    scored: Vec<(f64, Candidate)>,
}

impl<'a> Climb<'a> {
    pub fn new(search: &'a Search, score: Score<'a>) -> Self {
        Self { search, score, offered: HashSet::new(), scored: Vec::new() }
    }

    /// Scores those that are new, and gives the place of the best of them.
    pub fn offer(&mut self, mut candidates: Vec<Candidate>) -> Option<usize> {
        candidates
            .retain(|new| !self.search.taken.contains(&new.key) && self.offered.insert(new.key));
        let candidates = self.search.hinted(candidates);
        let points: Vec<&[f64]> = candidates.iter().map(|new| &new.coordinates[..]).collect();
        let scores = (self.score)(&points).into_iter().map(|score| score.max(f64::NEG_INFINITY));
        let first = self.scored.len();
        self.scored.extend(scores.zip(candidates));
        self.highest(first)
    }

    pub fn offer_neighbours(&mut self, center: &Candidate, random: &mut Random) -> Option<usize> {
        self.offer(self.search.candidates.neighbours(center, random))
    }

    /// Moves on to the best neighbour while that is better, at most `steps` times.
    pub fn ascend(&mut self, start: Option<usize>, steps: usize, random: &mut Random) {
        let Some(mut place) = start else { return };
        for _ in 0..steps {
            match self.offer_neighbours(&self.scored[place].1.clone(), random) {
                Some(next) if self.scored[next].0 > self.scored[place].0 => place = next,
                _ => break,
            }
        }
    }

    /// The place of the best from `first` on. Of equals, the earliest wins.
    pub fn highest(&self, first: usize) -> Option<usize> {
        (first..self.scored.len())
            .rev()
            .max_by(|&a, &b| self.scored[a].0.total_cmp(&self.scored[b].0))
    }

    pub fn finish(mut self) -> Option<(f64, Candidate)> {
        Some(self.scored.swap_remove(self.highest(0)?))
    }
}
