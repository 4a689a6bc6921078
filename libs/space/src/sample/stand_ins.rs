//! Lets the methods that go through each option's values work on ranges, by a few of their values.

use itertools::Itertools;
use knobwise_expr::Value;

use super::{Levels, Sample, Sampler, Size};
use crate::error::{Result, refuse};
use crate::projection::Effort;
use crate::space::Listed;

/// Both ends and the middle.
pub(super) const FEW: usize = 3;
/// Sixteenths of a range are whole distances.
pub(super) const FINE: usize = 17;
/// Each value of a design's range is listed, so a design takes at most so many.
const MOST_LEVELS: usize = 10_000;

impl Sampler<'_> {
    pub(super) fn has_ranges(&self) -> bool {
        self.space().has_ranges()
    }

    /// Draws with `count` values of each range, and one more for each piece of it that the
    /// constraints treat differently.
    pub(super) fn with_values(
        &self,
        count: usize,
        draw: impl FnOnce(&Sampler<'_>) -> Result<Sample>,
    ) -> Result<Sample> {
        self.draw_from(self.stand_in(count, None)?.as_ref(), draw)
    }

    /// The same with as many more values as `size` needs.
    pub(super) fn with_enough_values(
        &self,
        mut count: usize,
        size: Size,
        draw: impl FnOnce(&Sampler<'_>, Size) -> Result<Sample>,
    ) -> Result<Sample> {
        let wanted = self.rows_for(size)?;
        loop {
            let listed = self.stand_in(count, None)?;
            let rows = listed.as_ref().and_then(|listed| {
                listed.space.project(&self.projection.options).count_within(Effort::Quick).ok()
            });
            if count > wanted.max(MOST_LEVELS) || rows.is_none_or(|rows| rows >= wanted.into()) {
                return self
                    .draw_from(listed.as_ref(), |sampler| draw(sampler, Size::rows(wanted)));
            }
            count = 2 * count - 1;
        }
    }

    /// Draws with just the evenly spread values of a design, and those of its `base`.
    pub(super) fn with_design_values(
        &self,
        levels: Levels,
        base: &[(&str, Value<'_>)],
        draw: impl FnOnce(&Sampler<'_>) -> Result<Sample>,
    ) -> Result<Sample> {
        let range = self
            .positions()
            .map(|at| self.projection.option(at))
            .find(|option| option.range().is_some());
        let count = match (levels, range.filter(|_| self.space().rows.is_none())) {
            (_, None) => FEW,
            (Levels::Count(count), _) if count <= MOST_LEVELS => count,
            (_, Some(range)) => refuse!(
                "levels" => "`{}` is a range ({}), of which a design takes a number of values", range.name, range.describe();
                "give `levels` a count from 2 to {MOST_LEVELS}"
            ),
        };
        self.draw_from(self.stand_in(count, Some(base))?.as_ref(), draw)
    }

    /// None for a table, whose own values serve.
    pub(super) fn stand_in(
        &self,
        count: usize,
        design_base: Option<&[(&str, Value<'_>)]>,
    ) -> Result<Option<Listed>> {
        let space = self.space();
        if space.rows.is_some() {
            return Ok(None);
        }
        let mut levels = vec![None; space.options().len()];
        for (index, option) in
            space.options().iter().enumerate().filter(|(_, option)| option.range().is_some())
        {
            let base = design_base.filter(|_| self.projection.options.contains(&(index as u32)));
            let given = base.into_iter().flatten().filter(|(name, _)| *name == option.name);
            let given = given.filter_map(|&(_, value)| option.level_of(value));
            levels[index] = Some(
                given.chain(space.representatives(index, count, base.is_none())?).collect_vec(),
            );
        }
        let listed = space.narrowed(levels)?;
        if !listed.space.is_satisfiable()? {
            refuse!(
                "this method takes {count} values of each range, and no valid configuration has only those";
                "use `random` or `latin-hypercube`"
            );
        }
        Ok(Some(listed))
    }

    pub(super) fn draw_from(
        &self,
        listed: Option<&Listed>,
        draw: impl FnOnce(&Sampler<'_>) -> Result<Sample>,
    ) -> Result<Sample> {
        let listed = listed.unwrap_or_else(|| self.space().pieces());
        let encoding = self.encoding.without_ranges(self.space());
        let sample = draw(&Sampler::new(&listed.space, &encoding, &self.projection.options))?;
        Ok(Sample { rows: listed.original_rows(&sample.rows), ..sample })
    }
}
