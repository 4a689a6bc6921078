//! Bootstrap intervals, with a row for each treatment.

use knobwise_engine::{
    Cell, Declaration, Message, Method, Output, Param, Type, choice, parameters,
};
use knobwise_frame::Column;
use knobwise_numeric::Random;
use knobwise_statistics::{Bootstrap, Centre, Observations};

use crate::analysis::results::{Compared, Comparison};
use crate::shared_parameters::share;

pub struct Intervals;

choice! {
    pub enum Middle { Mean = "mean", Median = "median" }
    enum Interval { Bca = "bca", Percentile = "percentile" }
}

impl From<Middle> for Centre {
    fn from(middle: Middle) -> Self {
        match middle {
            Middle::Mean => Self::Mean,
            Middle::Median => Self::Median,
        }
    }
}

parameters! {
    pub struct Resampling {
        compared: Compared = Compared::declared(),
        centre: Middle = Middle::TYPE.about("The statistic to estimate.").default("mean"),
        confidence: f64 = share().about("The level of each interval.").default(0.95),
        interval: Interval = Interval::TYPE.about("`bca` corrects for bias and skew.").default("bca"),
        resamples: usize = Type::Integer { min: 100, max: 1_000_000 }.about("How many to draw.").default(9999),
        seed: u64 = Param::seed(),
    }
}

impl Method for Intervals {
    type Parameters = Resampling;

    fn declaration(&self) -> Declaration {
        super::declare()
            .method("bootstrap", "A confidence interval for each treatment's mean or median.")
            .columns(&["n", "estimate", "low", "high", "note"])
    }

    fn check(&self, parameters: &Resampling) -> Result<(), Message> {
        parameters.compared.check()
    }

    fn run(&self, cell: &Cell, parameters: Resampling) -> anyhow::Result<Output> {
        let Resampling { compared, centre, confidence, interval, resamples, seed } = parameters;
        let comparison = Comparison::read(cell, compared, None, &[])?;
        let corrected = interval == Interval::Bca;
        let bootstrap = Bootstrap { centre: centre.into(), confidence, resamples, corrected };
        let treatments: Vec<_> =
            comparison.blocks.iter().flat_map(|block| &block.treatments).collect();
        let sets = || treatments.iter().map(|treatment| treatment.observations.as_ref());
        // Each treatment starts the stream afresh, so its interval does not depend on the others.
        let interval =
            |observations| bootstrap.interval(observations, draws(Random::new(seed, "bootstrap")));
        let intervals: Vec<_> = sets().map(|observations| observations.map(interval)).collect();
        let ends = || intervals.iter().map(|&interval| interval?.ok());
        let columns = vec![
            Column::new(
                "n",
                sets().map(|observations| observations.map_or(0, Observations::count)),
            ),
            Column::new(
                "estimate",
                sets().map(|observations| Some(bootstrap.centre.of(observations?))),
            ),
            Column::new("low", ends().map(|ends| Some(ends?.0))),
            Column::new("high", ends().map(|ends| Some(ends?.1))),
            Column::new(
                "note",
                intervals.iter().map(|&interval| Some(interval?.err()?.to_string())),
            ),
        ];
        let rows: Vec<u32> = treatments.iter().map(|treatment| treatment.rows[0]).collect();
        let caption = format!(
            "Bootstrap intervals (level {}) of the {} of {}.",
            bootstrap.confidence,
            centre.word(),
            comparison.subject()
        );
        let findings = comparison.findings(&rows, true, columns, caption)?;
        Ok(findings.into_output(comparison.notes))
    }
}

/// Integers below a bound, several from each random word, which is read as a fraction. At least
/// 24 of its bits stay unused, so no outcome is likelier than another by more than 2⁻²⁴ of itself.
fn draws(mut random: Random) -> impl FnMut(usize) -> usize {
    let (mut fraction, mut spare_bits) = (0, 0);
    move |bound| {
        let needed = usize::BITS - (bound - 1).leading_zeros();
        if spare_bits < needed {
            (fraction, spare_bits) = (random.bits(), 40);
        }
        let product = u128::from(fraction) * bound as u128;
        (fraction, spare_bits) = (product as u64, spare_bits.saturating_sub(needed));
        (product >> 64) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn draws_from_one_word_are_uniform_and_independent() {
        let mut draw = draws(Random::new(0, "test"));
        let mut counts = [0.0_f64; 49];
        (0..490_000).for_each(|_| counts[7 * draw(7) + draw(7)] += 1.0);
        let chi_squared: f64 = counts.iter().map(|count| (count - 1e4).powi(2) / 1e4).sum();
        assert!(chi_squared < 84.0, "{chi_squared} is beyond the 99.9% point");
    }
}
