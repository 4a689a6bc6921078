//! The search for one subgroup: the best rule that does not overlap the earlier ones too much.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::iter::successors;

use super::Search;
use super::index::{Condition, Index, Rows};
use super::quality::Scorer;
use crate::target::sortable;

const LARGEST_WAVE: usize = 128;

#[derive(Clone)]
pub struct Candidate {
    pub conditions: Vec<Condition>,
    pub rows: Rows,
    pub size: u32,
    pub score: f64,
}

/// A candidate whose rows have not been worked out: a parent and one more condition.
#[derive(Clone, Copy)]
struct Refinement {
    parent: usize,
    condition: Condition,
    size: u32,
    score: f64,
    /// At least the score of any extension.
    bound: f64,
}

impl Refinement {
    /// Whether both cut the same parent along the same feature, and share most of the narrower cut.
    fn is_variant_of(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.condition, other.condition);
        let shared = (ours.last.min(theirs.last) + 1).saturating_sub(ours.first.max(theirs.first));
        let narrower = (ours.last - ours.first).min(theirs.last - theirs.first) + 1;
        self.parent == other.parent && ours.feature == theirs.feature && 2 * shared > narrower
    }
}

pub struct Round<'a> {
    pub settings: &'a Search,
    pub index: &'a Index,
    pub scorer: &'a dyn Scorer,
    /// The fewest rows of a subgroup.
    pub least: u32,
    pub earlier: &'a [Candidate],
    /// The score that a rule must exceed.
    pub floor: f64,
    pub best: Option<Candidate>,
}

impl Round<'_> {
    pub fn run(&self) -> Option<Candidate> {
        let (table, mut round) = (self.candidate(Vec::new()), Round { best: None, ..*self });
        match self.settings.width {
            Some(width) => round.beam(table, width),
            None => round.exhaust(&table),
        }
        round.best
    }

    /// A parent for refinements, without a size or a score of its own.
    fn candidate(&self, conditions: Vec<Condition>) -> Candidate {
        Candidate {
            rows: self.index.select(&conditions),
            conditions,
            size: 0,
            score: f64::NEG_INFINITY,
        }
    }

    /// Extends `width` distinct rules of each length by one condition.
    fn beam(&mut self, table: Candidate, width: usize) {
        let mut beam = vec![table];
        for _ in 1..self.settings.depth.min(self.index.features()) {
            let refinements = self.refine(&beam, 0);
            self.offer_all(&beam, &refinements);
            beam = self.next_beam(&beam, &refinements, width);
        }
        self.offer_all(&beam, &self.refine(&beam, 0));
        self.polish();
    }

    /// The best refinements, but first those that improve on their parent. Past half the width,
    /// variants of a better interval wait too, or one feature's many intervals would fill the beam.
    fn next_beam(
        &self,
        parents: &[Candidate],
        refinements: &[Refinement],
        width: usize,
    ) -> Vec<Candidate> {
        let (mut leads, mut others) = (Vec::<&Refinement>::new(), Vec::new());
        let mut beam: Vec<Candidate> = Vec::new();
        let mut admit = |refinement: &Refinement| {
            let child = self.realise(parents, refinement);
            if !beam.iter().any(|other| other.score == child.score && other.rows == child.rows) {
                beam.push(child);
            }
            beam.len() == width
        };
        let full = best_first(refinements).any(|refinement| {
            let improves = refinement.score > parents[refinement.parent].score;
            let is_new = || !leads.iter().any(|lead| refinement.is_variant_of(lead));
            if improves && (leads.len() < width / 2 || is_new()) {
                leads.push(refinement);
                return admit(refinement);
            }
            others.push(refinement);
            false
        });
        if !full {
            others.into_iter().any(admit);
        }
        beam
    }

    /// Exchanges one condition of the best rule for another, for as long as that improves it.
    /// The beam fixes a bound before it knows the later conditions.
    fn polish(&mut self) {
        while let Some(Candidate { conditions, score, .. }) = self.best.clone() {
            let without = |place| [&conditions[..place], &conditions[place + 1..]].concat();
            let parents: Vec<_> =
                (0..conditions.len()).map(|place| self.candidate(without(place))).collect();
            self.offer_all(&parents, &self.refine(&parents, 0));
            if self.best.as_ref().is_some_and(|best| best.score == score) {
                break;
            }
        }
    }

    /// Visits every extension of `parent` by later features, unless its bound rules it out.
    fn exhaust(&mut self, parent: &Candidate) {
        let parents = std::slice::from_ref(parent);
        let first_feature = parent.conditions.last().map_or(0, |condition| condition.feature + 1);
        let refinements = self.refine(parents, first_feature);
        self.offer_all(parents, &refinements);
        if parent.conditions.len() + 1 == self.settings.depth {
            return;
        }
        let features = self.index.features();
        let mut open = best_first(&refinements).filter(|it| it.condition.feature + 1 < features);
        // The branches of a wave are searched side by side, and prune with what earlier waves found.
        for size in successors(Some(1), |size| Some(LARGEST_WAVE.min(2 * size))) {
            let floor = self.score_to_beat();
            let wave = Vec::from_iter(open.by_ref().filter(|it| it.bound > floor).take(size));
            if wave.is_empty() {
                break;
            }
            let bests = knobwise_cores::map("searching branches", wave, |refinement| {
                let mut branch = Round { floor, best: None, ..*self };
                branch.exhaust(&self.realise(parents, refinement));
                branch.best
            });
            for best in bests.into_iter().flatten() {
                if best.score > self.score_to_beat() {
                    self.best = Some(best);
                }
            }
        }
    }

    /// Every large enough rule that adds a condition on an unused feature, from `first_feature` on.
    fn refine(&self, parents: &[Candidate], first_feature: usize) -> Vec<Refinement> {
        let of_parent = |(parent, Candidate { conditions, rows, .. }): (usize, &Candidate)| {
            let mut refinements = Vec::new();
            let unused = |&feature: &usize| conditions.iter().all(|used| used.feature != feature);
            let prunes =
                self.settings.width.is_none() && conditions.len() + 1 < self.settings.depth;
            let features = (first_feature..self.index.features()).filter(unused);
            self.index.refine(rows, self.scorer.layers(), features, |condition, tally| {
                if tally.size >= self.least {
                    let score = self.scorer.score(tally, conditions.len() + 1);
                    let bound =
                        if prunes { self.scorer.bound(tally, self.least) } else { f64::INFINITY };
                    refinements.push(Refinement {
                        parent,
                        condition,
                        size: tally.size,
                        score,
                        bound,
                    });
                }
            });
            refinements
        };
        knobwise_cores::map("refining rules", parents.iter().enumerate(), of_parent).concat()
    }

    fn realise(&self, parents: &[Candidate], refinement: &Refinement) -> Candidate {
        let Refinement { parent, condition, size, score, .. } = *refinement;
        let conditions = [&parents[parent].conditions[..], &[condition]].concat();
        Candidate {
            conditions,
            rows: self.index.narrow(&parents[parent].rows, condition),
            size,
            score,
        }
    }

    fn score_to_beat(&self) -> f64 {
        self.best.as_ref().map_or(self.floor, |best| best.score)
    }

    fn offer_all(&mut self, parents: &[Candidate], refinements: &[Refinement]) {
        for refinement in refinements {
            if refinement.score > self.score_to_beat() {
                self.offer(self.realise(parents, refinement));
            }
        }
    }

    fn offer(&mut self, candidate: Candidate) {
        let distinct = |earlier: &Candidate| {
            let words = candidate.rows.iter().zip(&earlier.rows);
            let shared: u32 = words.map(|(ours, theirs)| (ours & theirs).count_ones()).sum();
            let either = candidate.size + earlier.size - shared;
            shared < either && f64::from(shared) / f64::from(either) <= self.settings.max_overlap
        };
        if self.earlier.iter().all(distinct) {
            self.best = Some(candidate);
        }
    }
}

/// The refinements by falling score, the earlier first among equals. Only those taken are sorted.
fn best_first(refinements: &[Refinement]) -> impl Iterator<Item = &Refinement> {
    let key = |(place, it): (usize, &Refinement)| (sortable(it.score), Reverse(place));
    let mut heap: BinaryHeap<_> = refinements.iter().enumerate().map(key).collect();
    std::iter::from_fn(move || heap.pop().map(|(_, Reverse(place))| &refinements[place]))
}
