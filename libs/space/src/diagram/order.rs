//! Orders of the options that keep a decision diagram small.
//!
//! At each depth a diagram must remember the options above that still share a rule with one
//! below: the *frontier*. A good order keeps it narrow.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;

/// Steps after which a search gives up, or is not begun.
const MAX_WORK: usize = 300_000_000;

/// Orders to try, the most promising first. `rules` lists the options of each rule.
pub fn candidates(tree_order: &[u32], rules: Vec<Vec<u32>>) -> Vec<Vec<u32>> {
    let rules = rules.into_iter().filter(|rule| rule.len() > 1).unique().collect_vec();
    let mut rules_of = vec![Vec::new(); tree_order.len()];
    for (index, rule) in rules.iter().enumerate() {
        rule.iter().for_each(|&option| rules_of[option as usize].push(index));
    }
    let graph = Graph { sets: rules, sets_of: rules_of };
    let found = graph.clone().by_elimination(tree_order).map(|order| graph.sifted(order));
    found
        .into_iter()
        .chain([tree_order.to_vec(), graph.pulled_together(tree_order)])
        .unique()
        .collect()
}

/// Options are neighbours if they share a set.
#[derive(Clone)]
struct Graph {
    sets: Vec<Vec<u32>>,
    sets_of: Vec<Vec<usize>>,
}

impl Graph {
    fn members(&self, option: u32) -> impl Iterator<Item = &[u32]> {
        self.sets_of[option as usize].iter().map(|&set| &self.sets[set][..])
    }

    /// `is_seen` is all false before and after.
    fn neighbours(&self, option: u32, is_seen: &mut [bool]) -> Vec<u32> {
        let is_new = |&other: &u32| {
            other != option && !std::mem::replace(&mut is_seen[other as usize], true)
        };
        let found = self.members(option).flatten().copied().filter(is_new).collect_vec();
        found.iter().for_each(|&other| is_seen[other as usize] = false);
        found
    }

    /// Removes, one by one, the option with the fewest neighbours, and makes those neighbours of
    /// each other. The options that go last hold the model together and so come first. Each is
    /// followed by the parts that it separates, the smallest first.
    fn by_elimination(mut self, tree_order: &[u32]) -> Option<Vec<u32>> {
        let count = tree_order.len();
        let entry = |(place, &option): (usize, &u32)| (Reverse(0), place, option);
        let mut queue: BinaryHeap<_> = tree_order.iter().enumerate().map(entry).collect();
        let (mut parts, mut sizes) = (vec![Vec::new(); count], vec![1; count]);
        let mut left_by: Vec<Option<u32>> = vec![None; self.sets.len()];
        let (mut pending, mut is_seen, mut work_left) = (Vec::new(), vec![false; count], MAX_WORK);
        while let Some((Reverse(queued_degree), place, option)) = queue.pop() {
            work_left = work_left.checked_sub(self.members(option).map(<[u32]>::len).sum())?;
            let neighbours = self.neighbours(option, &mut is_seen);
            if neighbours.len() > queued_degree {
                queue.push((Reverse(neighbours.len()), place, option));
                continue;
            }
            for set in std::mem::take(&mut self.sets_of[option as usize]) {
                self.sets[set] = Vec::new();
                if let Some(part) = left_by[set] {
                    parts[option as usize].push(part);
                    sizes[option as usize] += sizes[part as usize];
                }
            }
            for &other in &neighbours {
                let sets = &mut self.sets_of[other as usize];
                work_left = work_left.checked_sub(sets.len())?;
                sets.retain(|&set| !self.sets[set].is_empty());
                sets.push(self.sets.len());
            }
            pending.extend(neighbours.is_empty().then_some(option));
            self.sets.push(neighbours);
            left_by.push(Some(option));
        }
        let mut order = Vec::with_capacity(count);
        while let Some(option) = pending.pop() {
            order.push(option);
            pending.extend(
                parts[option as usize].iter().sorted_by_key(|&&part| Reverse(sizes[part as usize])),
            );
        }
        Some(order)
    }

    /// The FORCE heuristic: each option moves to the mean of the centres of its sets, repeatedly.
    fn pulled_together(&self, start: &[u32]) -> Vec<u32> {
        const ROUNDS: usize = 30;
        let (mut order, mut places) = (start.to_vec(), vec![0.0; start.len()]);
        for _ in 0..ROUNDS {
            (0..)
                .zip(&order)
                .for_each(|(place, &option)| places[option as usize] = f64::from(place));
            let centre = |set: &Vec<u32>| {
                set.iter().map(|&option| places[option as usize]).sum::<f64>() / set.len() as f64
            };
            let centres = self.sets.iter().map(centre).collect_vec();
            let target = |sets: &Vec<usize>| {
                sets.iter().map(|&set| centres[set]).sum::<f64>() / sets.len().max(1) as f64
            };
            let targets = self.sets_of.iter().map(target).collect_vec();
            order.sort_by(|&left, &right| {
                targets[left as usize].total_cmp(&targets[right as usize])
            });
        }
        order
    }

    /// Moves each option in turn to where the sum of all frontiers is least.
    fn sifted(&self, order: Vec<u32>) -> Vec<u32> {
        const PASSES: usize = 4;
        let count = order.len();
        let pairs: usize = self.sets.iter().map(|set| set.len() * set.len()).sum();
        if PASSES * (4 * count * count + pairs) > MAX_WORK {
            return order;
        }
        let mut is_seen = vec![false; count];
        let neighbours =
            (0..count as u32).map(|option| self.neighbours(option, &mut is_seen)).collect();
        let mut sifter = Sifter { neighbours, places: vec![0; count], last: Vec::new(), order };
        sifter.renumber(0);
        sifter.last = (0..count as u32).map(|option| sifter.last_near(option, None)).collect();
        for _ in 0..PASSES {
            sifter.order.clone().into_iter().for_each(|option| sifter.sift(option));
        }
        sifter.order
    }
}

struct Sifter {
    order: Vec<u32>,
    neighbours: Vec<Vec<u32>>,
    places: Vec<usize>,
    /// For each option, the one at which it leaves the frontier: its last neighbour, or itself.
    last: Vec<u32>,
}

impl Sifter {
    fn place(&self, option: u32) -> usize {
        self.places[option as usize]
    }

    fn renumber(&mut self, from: usize) {
        (from..self.order.len()).for_each(|place| self.places[self.order[place] as usize] = place);
    }

    fn last_near(&self, option: u32, except: Option<u32>) -> u32 {
        let others =
            self.neighbours[option as usize].iter().filter(|&&other| Some(other) != except);
        others.fold(
            option,
            |last, &other| if self.place(other) > self.place(last) { other } else { last },
        )
    }

    fn sift(&mut self, option: u32) {
        let (own, old, count) =
            (self.neighbours[option as usize].clone(), self.place(option), self.order.len());
        if own.is_empty() {
            return;
        }
        self.order.remove(old);
        self.renumber(old);
        // At each cut of the other options: by how much their frontier grows, and how many
        // neighbours begin to wait in it just for `option`.
        let (mut growth, mut waiting) = (vec![0i64; count], vec![0i64; count]);
        for &near in &own {
            if self.last[near as usize] == option {
                self.last[near as usize] = self.last_near(near, Some(option));
            }
            waiting[self.place(self.last[near as usize]) + 1] += 1;
        }
        for &other in &self.order {
            growth[self.place(other) + 1] += 1;
            growth[self.place(self.last[other as usize]) + 1] -= 1;
        }
        let reach = own.iter().map(|&near| self.place(near) + 1).max().unwrap_or(0);
        let (mut frontier, mut waiters, mut waited) = (0, 0, 0);
        let cost = |place: usize| {
            frontier += growth[place];
            waiters += waiting[place];
            waited += waiters;
            (frontier + waited + reach.saturating_sub(place) as i64, place != old, place)
        };
        let best = (0..count).map(cost).min().map_or(old, |best| best.2);
        self.order.insert(best, option);
        self.renumber(best);
        for &near in &own {
            if self.place(self.last[near as usize]) < best {
                self.last[near as usize] = option;
            }
        }
        self.last[option as usize] = self.last_near(option, None);
    }
}
