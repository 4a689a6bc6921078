//! Which variables hold a formula together, by a tree decomposition.
//!
//! Variables are neighbours if they share a clause. They are removed one by one, and the neighbours
//! of each become neighbours of each other. Next goes the one for which that adds the fewest edges
//! (min-fill). Deciding them in the opposite order soon splits the formula.

mod graph;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::Lit;
use crate::lists::Lists;
use graph::Graph;

/// The variables of a longer clause are only neighbours of a hub that stands for it. All that one
/// of them tells the others is whether the clause holds already.
const LONGEST_CLIQUES: [usize; 2] = [24, 8];
/// The first of those lengths holds that gives no more edges than this.
const MOST_PAIRS: usize = 20_000_000;

/// For each variable and then each hub, when it is to be decided. Those that are not counted lie
/// below the others in the tree.
pub fn turns(clauses: &Lists<Lit>, is_counted: &[bool]) -> Vec<u32> {
    let mut is_counted = is_counted.to_vec();
    let mut graph = Graph::new(neighbours(clauses, &mut is_counted));
    let entry = |graph: &Graph, variable: u32| {
        let at = variable as usize;
        Reverse((is_counted[at], graph.fills[at], graph.degrees[at], variable))
    };
    let mut queue: BinaryHeap<_> =
        (0..is_counted.len() as u32).map(|variable| entry(&graph, variable)).collect();
    let (mut order, mut changed) = (Vec::new(), Vec::new());
    while let Some(next @ Reverse((.., variable))) = queue.pop() {
        if graph.is_removed[variable as usize] || next != entry(&graph, variable) {
            continue;
        }
        graph.remove(variable as usize, &mut changed);
        order.push(variable as usize);
        graph.mark += 1;
        for other in changed.drain(..) {
            if std::mem::replace(&mut graph.marks[other as usize], graph.mark) != graph.mark {
                queue.push(entry(&graph, other));
            }
        }
    }
    turns_in_tree(&order, &graph.neighbours)
}

/// `above` has for each variable its neighbours when it was removed. One subtree follows another,
/// since a hub is never decided and may hold them together. A variable that only adds itself to the
/// bag of its parent shares that one's turn, as the order within a bag is arbitrary.
fn turns_in_tree(order: &[usize], above: &[Vec<u32>]) -> Vec<u32> {
    let mut places = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &variable)| places[variable] = place);
    let parent = |variable: usize| {
        above[variable].iter().map(|&other| other as usize).min_by_key(|&other| places[other])
    };
    let extends = |variable: usize, parent: usize| above[variable].len() > above[parent].len();
    let (mut children, mut sizes) = (vec![Vec::new(); order.len()], vec![1; order.len()]);
    for (variable, parent) in order.iter().filter_map(|&own| Some((own, parent(own)?))) {
        children[parent].push(variable);
        sizes[parent] += sizes[variable];
    }
    // By variable: its turn, and the first of its subtrees.
    let (mut turns, mut firsts) = (vec![0; order.len()], vec![1; order.len()]);
    for &parent in order.iter().rev() {
        children[parent].sort_by_key(|&child| Reverse(sizes[child]));
        let is_chain =
            children[parent].iter().filter(|&&child| extends(child, parent)).count() == 1;
        let mut next = firsts[parent];
        for &child in &children[parent] {
            turns[child] = if is_chain && extends(child, parent) { turns[parent] } else { next };
            firsts[child] = next + 1;
            next += sizes[child];
        }
    }
    turns
}

/// By variable and then by hub, some of them repeatedly. `is_counted` gets an entry for each hub.
fn neighbours(clauses: &Lists<Lit>, is_counted: &mut Vec<bool>) -> Vec<Vec<u32>> {
    let pairs = |longest: usize| -> usize {
        let lengths = clauses.iter().map(<[Lit]>::len);
        lengths.filter(|&length| length <= longest).map(|length| length * length / 2).sum()
    };
    let longest = LONGEST_CLIQUES.into_iter().find(|&it| pairs(it) <= MOST_PAIRS).unwrap_or(3);
    let mut neighbours = vec![Vec::new(); is_counted.len()];
    for clause in clauses.iter() {
        let variables = clause.iter().map(|literal| literal.variable() as u32);
        if clause.len() > longest {
            let hub = neighbours.len() as u32;
            variables.clone().for_each(|own| neighbours[own as usize].push(hub));
            is_counted.push(variables.clone().any(|own| is_counted[own as usize]));
            neighbours.push(variables.collect());
            continue;
        }
        for own in variables.clone() {
            neighbours[own as usize].extend(variables.clone().filter(|&other| other != own));
        }
    }
    neighbours
}
