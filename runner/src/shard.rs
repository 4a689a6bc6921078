//! Splitting a run among processes that share a cache and never talk.

use std::str::FromStr;

use knobwise_engine::{CellId, Evaluation, Graph};

/// A step is split among the shards if it has this many cells for each.
const CELLS_PER_SHARD: usize = 4;

/// One of `count` parts. Whether they are counted from 0 or from 1 makes no difference.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, count)| index.parse::<usize>().ok().zip(count.parse().ok()));
        match numbers {
            Some((index, count)) if index <= count && count > 0 => {
                Ok(Self { index: index % count, count })
            }
            _ => Err("expected I/N with I at most N, such as 3/16".to_owned()),
        }
    }
}

/// Gathers need every shard's results, and measurements need one machine.
pub(crate) fn stays_local(graph: &Graph, cell: CellId) -> bool {
    graph.step_of(cell).gathers || graph.recipe(cell).measures()
}

/// Those of `cells`, which have been looked up, that shards can run now.
pub(crate) fn distributable(evaluation: &Evaluation, cells: &[CellId]) -> Vec<CellId> {
    let graph = evaluation.graph;
    let mut is_distributable = vec![false; graph.cell_count()];
    for &cell in cells
        .iter()
        .filter(|&&cell| evaluation.outcome(cell).is_none() && !stays_local(graph, cell))
    {
        is_distributable[cell] = graph
            .inputs(cell)
            .all(|input| is_distributable[input] || evaluation.done(input).is_some());
    }
    cells.iter().copied().filter(|&cell| is_distributable[cell]).collect()
}

/// Each of `cells` that no other of them reads, with its shard. That depends on the study alone,
/// so shards agree on it whenever they start. Cells of one branch stay together.
pub(crate) fn leaves<'a>(
    graph: &'a Graph,
    cells: &'a [CellId],
    count: usize,
) -> impl Iterator<Item = (CellId, usize)> + 'a {
    let is_leaf =
        |&&cell: &&CellId| !graph.readers(cell).any(|reader| cells.binary_search(&reader).is_ok());
    cells.iter().filter(is_leaf).map(move |&leaf| {
        let enough = graph.step_of(leaf).cells.len().min(count.saturating_mul(CELLS_PER_SHARD));
        let parent = |&cell: &CellId| {
            graph.inputs(cell).next().filter(|&input| {
                !graph.step_of(input).gathers && graph.step_of(input).cells.len() >= enough
            })
        };
        (leaf, std::iter::successors(Some(leaf), parent).last().unwrap_or(leaf) % count)
    })
}

impl Shard {
    /// This shard's part of `cells`, with all that it depends on.
    pub fn cells(self, evaluation: &mut Evaluation, cells: &[CellId]) -> Vec<CellId> {
        evaluation.look_up(cells.iter().copied());
        let open = distributable(evaluation, cells);
        let own =
            leaves(evaluation.graph, &open, self.count).filter(|(_, shard)| *shard == self.index);
        evaluation.graph.with_ancestors(own.map(|(leaf, _)| leaf))
    }
}
