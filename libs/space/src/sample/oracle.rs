//! The smallest valid rows, or small ones from the SAT solver where the model is hard to compile.

use knobwise_numeric::Random;
use knobwise_wording::{Message, message};

use super::Sampler;
use crate::compiled::{Compiled, Costs};
use crate::error::Result;
use crate::logic::Phase;
use crate::option::Literal;
use crate::projection::{Effort, Finder};

pub struct Oracle<'a> {
    finder: Finder<'a>,
    /// The valid rows and their sizes.
    exact: Option<(Compiled<'a>, Costs)>,
}

impl Sampler<'_> {
    pub(super) fn oracle(&self) -> Result<Oracle<'_>> {
        let exact = match self.projection.compiled(Effort::Quick) {
            Ok(valid) => Some((valid, self.size_costs(1)?)),
            Err(_) => None,
        };
        Ok(Oracle { finder: self.projection.finder(Phase::Off), exact })
    }
}

impl Oracle<'_> {
    /// Whether its rows are the smallest, and it can spread ties.
    pub fn is_exact(&self) -> bool {
        self.exact.is_some()
    }

    /// A valid row in which all of `fixed` hold.
    pub fn any(&mut self, fixed: &[Literal]) -> Result<Option<Vec<u32>>> {
        self.finder.any(fixed)
    }

    /// Such a row with the fewest options selected.
    pub fn smallest(&mut self, fixed: &[Literal]) -> Result<Option<Vec<u32>>> {
        match &self.exact {
            Some((valid, sizes)) => Ok(valid.cheapest(sizes, fixed).map(|smallest| smallest.row())),
            None => self.any(fixed),
        }
    }

    /// For each of `extra`, shows `visit` a smallest row in which it holds as well, if any. With
    /// `random`, all such rows have the same chance.
    pub fn smallest_with_each(
        &mut self,
        fixed: &[Literal],
        extra: &[Literal],
        random: Option<&mut Random>,
        mut visit: impl FnMut(&[u32]) -> Result<()>,
    ) -> Result<()> {
        let mut visit = |row: Option<Vec<u32>>| row.map_or(Ok(()), |row| visit(&row));
        match &self.exact {
            Some((valid, sizes)) => valid.cheapest(sizes, fixed).map_or(Ok(()), |smallest| {
                smallest.rows_with_each(extra, random).try_for_each(visit)
            }),
            None => {
                extra.iter().try_for_each(|it| visit(self.finder.any(&[fixed, &[*it]].concat())?))
            }
        }
    }

    pub fn note(&self) -> Option<Message> {
        (!self.is_exact()).then(|| {
            message!(
                "the model is too tangled to compile quickly, so a SAT solver chose the rows: none \
                 has an option to spare, but a smaller one may exist"
            )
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
