//! Which cells of a step are copies of each other, for readers that are no cells themselves.

use super::Tracer;
use crate::{CellId, Evaluation, Kind};

impl Evaluation<'_> {
    /// For each of `cells` a number that only its copies share, as in [`crate::Descent::members`].
    /// `recipes` is as for [`crate::Declaration::reads_descent`].
    pub fn computations(&self, cells: &[CellId], recipes: &[&Kind]) -> Vec<u32> {
        let (graph, output) = (self.graph, |cell| self.output(cell));
        let behind = graph.with_ancestors(cells.iter().copied());
        let mut tracer = Tracer { of_cell: vec![0; graph.cell_count()], ..Tracer::default() };
        for (step, own) in graph.by_step(&behind) {
            let input = step.from.first().map(|&input| graph.steps()[input].kind);
            let reads_recipe = !step.gathers && input.is_some_and(|it| recipes.contains(&it));
            let firsts = tracer.first_inputs(graph, own, reads_recipe, output);
            tracer.add(graph, step, own, &firsts, output);
        }
        cells.iter().map(|&cell| tracer.of_cell[cell]).collect()
    }
}
