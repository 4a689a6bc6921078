//! A numbered set of combinations.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

/// Combinations of at most `t` values. A shorter one is stored with its last value repeated.
pub struct Combinations {
    t: usize,
    values: Vec<u32>,
    index: HashTable<u32>,
}

impl Combinations {
    pub fn new(t: usize) -> Self {
        Self { t, values: Vec::new(), index: HashTable::new() }
    }

    pub fn len(&self) -> usize {
        self.index.len()
    }

    pub fn get(&self, number: u32) -> &[u32] {
        stored(&self.values, self.t, number)
    }

    pub fn contains(&self, combination: &[u32]) -> bool {
        self.index.find(hash(combination), |&known| self.get(known) == combination).is_some()
    }

    /// Gives the next number to a combination that is not yet contained.
    pub fn add(&mut self, combination: &[u32]) -> u32 {
        let (number, Self { t, values, index }) = (self.len() as u32, self);
        values.extend((0..*t).map(|at| combination[at.min(combination.len() - 1)]));
        index.insert_unique(hash(combination), number, |&known| hash(stored(values, *t, known)));
        number
    }
}

fn stored(values: &[u32], t: usize, number: u32) -> &[u32] {
    let mut combination = &values[number as usize * t..][..t];
    while let [.., before, last] = combination
        && before == last
    {
        combination = &combination[..combination.len() - 1];
    }
    combination
}

fn hash(combination: &[u32]) -> u64 {
    FixedState::default().hash_one(combination)
}
