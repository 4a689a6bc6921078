//! A graph whose variables are removed one by one, and which knows the edges that each would add.

use crate::lists::Lists;

/// After so many steps no more edges are added, which only makes the order worse.
const STEPS: u64 = 200_000_000;

pub struct Graph {
    /// May still hold removed variables.
    pub neighbours: Vec<Vec<u32>>,
    pub degrees: Vec<u32>,
    /// For each variable, the pairs of its neighbours that are not neighbours.
    pub fills: Vec<u64>,
    pub is_removed: Vec<bool>,
    pub marks: Vec<u32>,
    pub mark: u32,
    steps: u64,
}

impl Graph {
    pub fn new(mut neighbours: Vec<Vec<u32>>) -> Self {
        let variables = neighbours.len();
        let mut marks = vec![0; variables];
        for (mark, own) in (1..).zip(&mut neighbours) {
            own.retain(|&other| std::mem::replace(&mut marks[other as usize], mark) != mark);
        }
        let degrees: Vec<u32> = neighbours.iter().map(|own| own.len() as u32).collect();
        let fills = degrees
            .iter()
            .map(|&degree| u64::from(degree) * u64::from(degree.max(1) - 1) / 2)
            .collect();
        let is_removed = vec![false; variables];
        let mut graph = Self {
            neighbours,
            degrees,
            fills,
            is_removed,
            marks,
            mark: variables as u32,
            steps: 0,
        };
        graph.subtract_triangles();
        graph
    }

    /// Meets each triangle once, from its corner of the least degree.
    fn subtract_triangles(&mut self) {
        let rank = |variable: usize| (self.degrees[variable], variable);
        let upwards = self.neighbours.iter().enumerate().flat_map(|(low, own)| {
            own.iter()
                .filter(move |&&high| rank(low) < rank(high as usize))
                .map(move |&high| (low, high))
        });
        let higher = Lists::grouped(self.degrees.len(), upwards);
        let mut found = vec![0u32; higher.len()];
        let mut is_near = vec![false; higher.len()];
        for (low, own) in higher.iter().enumerate() {
            own.iter().for_each(|&middle| is_near[middle as usize] = true);
            for &middle in own {
                let mut closed = 0;
                for &high in &higher[middle as usize] {
                    let is_triangle = u32::from(is_near[high as usize]);
                    found[high as usize] += is_triangle;
                    closed += is_triangle;
                }
                self.fills[low] -= u64::from(closed);
                self.fills[middle as usize] -= u64::from(closed);
            }
            for &other in own {
                is_near[other as usize] = false;
                self.fills[other as usize] -= u64::from(std::mem::take(&mut found[other as usize]));
            }
        }
    }

    fn drop_removed(&mut self, variable: usize) {
        self.steps += self.neighbours[variable].len() as u64;
        if self.neighbours[variable].len() > self.degrees[variable] as usize {
            self.neighbours[variable].retain(|&other| !self.is_removed[other as usize]);
        }
    }

    /// `changed` gets the variables whose fill or degree is now another.
    pub fn remove(&mut self, variable: usize, changed: &mut Vec<u32>) {
        self.drop_removed(variable);
        let own = self.neighbours[variable].clone();
        for (at, &one) in own.iter().enumerate() {
            if self.fills[variable] == 0 || self.steps > STEPS {
                break;
            }
            self.drop_removed(one as usize);
            self.mark += 1;
            self.neighbours[one as usize]
                .iter()
                .for_each(|&other| self.marks[other as usize] = self.mark);
            for &other in &own[at + 1..] {
                if self.marks[other as usize] != self.mark {
                    self.link(one as usize, other as usize, changed);
                }
            }
        }
        self.is_removed[variable] = true;
        for &other in &own {
            let apart = self.degrees[other as usize].saturating_sub(own.len() as u32);
            self.fills[other as usize] = self.fills[other as usize].saturating_sub(apart.into());
            self.degrees[other as usize] -= 1;
        }
        changed.extend(own);
    }

    /// The neighbours of `one` are marked.
    fn link(&mut self, one: usize, other: usize, changed: &mut Vec<u32>) {
        self.drop_removed(other);
        let before = changed.len();
        changed.extend(
            self.neighbours[other].iter().filter(|&&near| self.marks[near as usize] == self.mark),
        );
        changed[before..].iter().for_each(|&common| self.fills[common as usize] -= 1);
        for (from, to) in [(one, other), (other, one)] {
            self.fills[from] += u64::from(self.degrees[from]) - (changed.len() - before) as u64;
            self.degrees[from] += 1;
            self.neighbours[from].push(to as u32);
        }
        self.marks[other] = self.mark;
    }
}
