//! Orders of the options that keep a decision diagram small.
//!
//! A diagram must remember, at each depth, the options above that still share a rule with one
//! below. Every order here tries to keep those few, and keeps unrelated options apart.

use itertools::Itertools;

/// Orders to try, the most promising first. `rules` lists the options of each rule.
pub fn candidates(tree_order: &[u32], rules: &[Vec<u32>]) -> Vec<Vec<u32>> {
    let graph = Graph::new(tree_order.len(), rules);
    let parts = graph.components(tree_order);
    let mut orders = vec![Vec::new(); 3];
    for part in parts {
        let mut own = [graph.frontier_order(&part), graph.pulled_together(&part), part];
        own.sort_by_cached_key(|order| graph.cost(order).to_bits());
        orders.iter_mut().zip(own).for_each(|(order, own)| order.extend(own));
    }
    orders.into_iter().unique().collect()
}

struct Graph<'a> {
    rules: Vec<&'a [u32]>,
    /// For each option, the rules that it is in.
    rules_of: Vec<Vec<usize>>,
}

type Map<T> = foldhash::HashMap<u32, T>;

impl<'a> Graph<'a> {
    fn new(options: usize, rules: &'a [Vec<u32>]) -> Self {
        let rules: Vec<&[u32]> =
            rules.iter().filter(|rule| rule.len() > 1).map(Vec::as_slice).unique().collect();
        let mut rules_of = vec![Vec::new(); options];
        for (index, rule) in rules.iter().enumerate() {
            rule.iter().for_each(|&option| rules_of[option as usize].push(index));
        }
        Self { rules, rules_of }
    }

    /// The sets of options that rules connect, each in the order of the tree.
    fn components(&self, tree_order: &[u32]) -> Vec<Vec<u32>> {
        let mut component = vec![None; tree_order.len()];
        let mut seen = vec![false; self.rules.len()];
        let mut parts: Vec<Vec<u32>> = Vec::new();
        for &start in tree_order {
            if component[start as usize].is_none() {
                let mut pending = vec![start];
                while let Some(option) = pending.pop() {
                    component[option as usize] = Some(parts.len());
                    for &rule in &self.rules_of[option as usize] {
                        if !std::mem::replace(&mut seen[rule], true) {
                            pending.extend(
                                self.rules[rule]
                                    .iter()
                                    .filter(|&&other| component[other as usize].is_none()),
                            );
                        }
                    }
                }
                parts.push(Vec::new());
            }
            parts[component[start as usize].expect("just assigned")].push(start);
        }
        parts
    }

    fn rules_in(&self, part: &[u32]) -> Vec<&'a [u32]> {
        let rules = part.iter().flat_map(|&option| &self.rules_of[option as usize]);
        rules.unique().map(|&rule| self.rules[rule]).collect()
    }

    fn cost(&self, order: &[u32]) -> f64 {
        let place: Map<usize> = order.iter().copied().zip(0..).collect();
        let mut reach: Vec<usize> = (0..order.len()).collect();
        for rule in self.rules_in(order) {
            let places: Vec<usize> = rule.iter().map(|option| place[option]).sorted().collect();
            reach[places[0]] = reach[places[0]].max(places[places.len() - 1]);
        }
        reach.iter().enumerate().map(|(start, end)| (end - start) as f64).sum()
    }

    /// The FORCE heuristic: each option moves to the mean of the centres of its rules, repeatedly.
    fn pulled_together(&self, part: &[u32]) -> Vec<u32> {
        let rules = self.rules_in(part);
        let mut order = part.to_vec();
        for _ in 0..30 {
            let place: Map<f64> =
                order.iter().zip(0..).map(|(&option, at)| (option, f64::from(at))).collect();
            let mut pull: Map<f64> = order.iter().map(|&option| (option, 0.0)).collect();
            for rule in &rules {
                let centre =
                    rule.iter().map(|option| place[option]).sum::<f64>() / rule.len() as f64;
                rule.iter().for_each(|option| *pull.entry(*option).or_default() += centre);
            }
            let target = |option: &u32| pull[option] / self.rules_of[*option as usize].len() as f64;
            order.sort_by(|left, right| target(left).total_cmp(&target(right)));
        }
        order
    }

    fn frontier_order(&self, part: &[u32]) -> Vec<u32> {
        part.to_vec()
    }
}
