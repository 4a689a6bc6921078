//! Questions about the valid rows that need no count: asked of the diagram, or of the SAT solver
//! where the diagram would be too large.

use knobwise_numeric::Random;
use knobwise_wording::{Message, message};

use super::Sampler;
use crate::diagram::{Cheapest, Costs, Diagram, Search, Tied};
use crate::error::Result;
use crate::logic::{Phase, Solver};
use crate::option::Literal;

pub enum Oracle<'a> {
    Diagram { diagram: &'a Diagram, search: Search<'a>, sizes: Costs },
    Solver(Box<Solver<'a>>),
}

impl Sampler<'_> {
    /// An oracle whose rows are small.
    pub(super) fn oracle(&self) -> Result<Oracle<'_>> {
        Ok(match self.projection.diagram() {
            Ok(diagram) => Oracle::Diagram {
                diagram,
                search: Search::new(diagram),
                sizes: self.size_costs(1)?,
            },
            Err(_) => Oracle::Solver(Box::new(self.projection.solver(Phase::Off))),
        })
    }

    /// The diagram, unless a search that fails in it costs more than a call of the solver.
    pub(super) fn searchable_diagram(&self) -> Option<&Diagram> {
        const MAX_NODES: u32 = 50_000;
        let is_small = |diagram: &&Diagram| {
            diagram.layers.iter().map(|layer| layer.nodes()).sum::<u32>() <= MAX_NODES
        };
        self.projection
            .diagram()
            .ok()
            .filter(|diagram| self.projection.space.rows.is_some() || is_small(diagram))
    }
}

impl Oracle<'_> {
    /// A valid row in which all of `fixed` hold.
    pub fn any(&mut self, fixed: &[Literal]) -> Result<Option<Vec<u32>>> {
        match self {
            Self::Diagram { search, .. } => Ok(search.any(fixed)),
            Self::Solver(solver) => solver.solve(fixed),
        }
    }

    /// Such a row with the fewest options selected.
    pub fn smallest(&mut self, fixed: &[Literal]) -> Result<Option<Vec<u32>>> {
        match self {
            Self::Diagram { diagram, sizes, .. } => {
                Ok(Cheapest::new(diagram, sizes, fixed).map(|cheapest| cheapest.row()))
            }
            Self::Solver(solver) => solver.solve(fixed),
        }
    }

    /// For each of `extra`, shows `visit` a smallest row in which it holds as well, if any. With
    /// `random`, a diagram gives all such rows the same chance.
    pub fn smallest_with_each(
        &mut self,
        fixed: &[Literal],
        extra: &[Literal],
        random: Option<&mut Random>,
        mut visit: impl FnMut(&[u32]) -> Result<()>,
    ) -> Result<()> {
        let mut visit = |row: Option<Vec<u32>>| row.map_or(Ok(()), |row| visit(&row));
        match self {
            Self::Diagram { diagram, sizes, .. } => {
                match (Cheapest::new(diagram, sizes, fixed), random) {
                    (Some(cheapest), Some(random)) => {
                        let tied = Tied::new(&cheapest);
                        extra.iter().try_for_each(|&literal| visit(tied.row_with(literal, random)))
                    }
                    (Some(cheapest), None) => cheapest.rows_with_each(extra).try_for_each(visit),
                    (None, _) => Ok(()),
                }
            }
            Self::Solver(solver) => extra
                .iter()
                .try_for_each(|literal| visit(solver.solve(&[fixed, &[*literal]].concat())?)),
        }
    }

    /// What to tell the user about [`Self::smallest`].
    pub fn note(&self) -> Option<Message> {
        matches!(self, Self::Solver(_)).then(|| {
            message!("the model is too tangled for a decision diagram, so a SAT solver chose the rows: none \
             has an option to spare, but a smaller one may exist")
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::{Coverage, Covering, Encoding, FeatureModel, RowIndex, Sampler, Size, Space, Ties};

    fn space() -> Space {
        let model = json!({
            "options": {"a": {"or": ["b", "c"]}, "d": null, "n": [1, 2, 4], "codec": ["x", "y"]},
            "constraints": ["b => d and n > 1", "codec == 'y' => not c"],
        });
        Space::from_model(&FeatureModel::from_native(&model).unwrap(), &[]).unwrap()
    }

    #[test]
    fn the_solver_stands_in_for_the_diagram() {
        let (exact, tangled, encoding) = (space(), space().without_diagram(), Encoding::default());
        for options in [vec![0, 1, 2, 3, 4, 5], vec![1, 3, 4]] {
            let [exact, tangled] =
                [&exact, &tangled].map(|space| Sampler::new(space, &encoding, &options));
            let all = exact.all().unwrap().rows;
            let everything = Size::rows(all.len());
            assert_eq!(tangled.solver(everything, 0).unwrap().rows.sorted(), all);
            assert_eq!(tangled.randomized_solver(everything, 1).unwrap().rows.sorted(), all);
            assert!(tangled.solver(Size::rows(all.len() + 1), 0).is_err());
            assert!(
                tangled
                    .random(everything, 0)
                    .unwrap_err()
                    .message
                    .to_string()
                    .contains("too tangled")
            );
            assert_eq!(tangled.box_behnken().unwrap().rows.len(), 1);

            let index = RowIndex::new(&all);
            let option_wise = tangled.option_wise(Ties::First).unwrap();
            assert!(option_wise.notes[0].fact.contains("SAT solver"));
            assert!(option_wise.rows.iter().all(|row| index.find(&all, row).is_some()));
            assert!(option_wise.rows.row(0)[..2] == [0, 0]);
            let covering = tangled.covering(Covering::new(2, Coverage::All)).unwrap().rows;
            let pair = [options[0], options[2]];
            assert_eq!(covering.project(&pair).sorted(), all.project(&pair).sorted());
        }
    }
}
