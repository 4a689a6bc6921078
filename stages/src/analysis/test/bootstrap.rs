//! Bootstrap intervals, with a row for each treatment.

use knobwise_engine::{Arguments, Cell, Declaration, Message, Method, Output, Param, Type};
use knobwise_frame::Column;
use knobwise_numeric::Random;
use knobwise_statistics::{Bootstrap, Centre, Sample};

use crate::analysis::results::Comparison;
use crate::params::share;

pub struct Intervals;

pub fn centre_param(about: &'static str) -> Param {
    Param::new("centre", Type::Choice(&["mean", "median"]), about)
}

pub fn centre(params: &Arguments) -> Centre {
    if params.value("centre") == "mean" { Centre::Mean } else { Centre::Median }
}

impl Method for Intervals {
    type Parameters = Arguments;

    fn declaration(&self) -> Declaration {
        super::declare(Comparison::compare_param())
            .method("bootstrap", "A confidence interval for each treatment's mean or median.")
            .params([
                centre_param("The statistic to estimate.").default("mean"),
                Param::new("confidence", share(), "The level of each interval.").default(0.95),
                Param::new(
                    "interval",
                    Type::Choice(&["bca", "percentile"]),
                    "`bca` corrects for bias and skew.",
                )
                .default("bca"),
                Param::new(
                    "resamples",
                    Type::Integer { min: 100, max: 1_000_000 },
                    "How many to draw.",
                )
                .default(9999),
                Param::seed(),
            ])
            .columns(&["n", "estimate", "low", "high", "note"])
    }

    fn check(&self, params: &Arguments) -> Result<(), Message> {
        Comparison::check(params)
    }

    fn run(&self, cell: &Cell, _: Arguments) -> anyhow::Result<Output> {
        let (params, comparison) = (cell.params, Comparison::read(cell, None)?);
        let bootstrap = Bootstrap {
            centre: centre(params),
            confidence: params.get("confidence"),
            resamples: params.get("resamples"),
            corrected: params.value("interval") == "bca",
        };
        let treatments: Vec<_> =
            comparison.blocks.iter().flat_map(|block| &block.treatments).collect();
        let samples = || treatments.iter().map(|treatment| treatment.sample.as_ref());
        // Each treatment starts the stream afresh, so its interval does not depend on the others.
        let interval = |sample| {
            bootstrap.interval(sample, draws(Random::new(params.get("seed"), "bootstrap")))
        };
        let intervals: Vec<_> = samples().map(|sample| sample.map(interval)).collect();
        let ends = || intervals.iter().map(|&interval| interval?.ok());
        let columns = vec![
            Column::new("n", samples().map(|sample| sample.map_or(0, Sample::count))),
            Column::new("estimate", samples().map(|sample| Some(bootstrap.centre.of(sample?)))),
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
            params.get::<String>("centre"),
            comparison.subject()
        );
        let findings = comparison.findings(&rows, true, columns, caption)?;
        Ok(Output::new(findings).with_notes(comparison.notes))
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
