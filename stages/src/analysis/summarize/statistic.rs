//! The statistics on offer, and the columns that each gives.

use knobwise_expr::format_number;
use knobwise_frame::Column;
use knobwise_numeric::distinct_levels;
use knobwise_statistics::Observations;
use knobwise_wording::require;

const MOST_SHARES: usize = 100;

knobwise_engine::choice! {
    pub enum Statistic {
        /// All rows of a group, whatever their metrics.
        Rows = "rows",
        /// The rows in which the metric is not empty.
        Count = "count",
        Sum = "sum",
        Mean = "mean",
        Sd = "sd",
        /// Both as one text, for a paper.
        MeanSd = "mean-sd",
        Min = "min",
        Q1 = "q1",
        Median = "median",
        Q3 = "q3",
        Max = "max",
        Interval = "interval",
        /// The percentage of rows that have each value.
        Shares = "shares",
        /// Of the rows that reach each value, the percentage that reach the next.
        Progression = "progression",
    }
}

impl Statistic {
    pub fn is_one_column(self) -> bool {
        !matches!(self, Self::Interval | Self::Shares | Self::Progression)
    }

    pub fn is_central(self) -> bool {
        matches!(self, Self::Mean | Self::MeanSd | Self::Median)
    }

    /// A row for each of `sets`, which are parts of `numbers`. `decimals` are those of a text.
    pub fn columns(
        self,
        metric: &str,
        numbers: &[Option<f64>],
        sets: &[Option<Observations>],
        confidence: f64,
        decimals: Option<usize>,
    ) -> anyhow::Result<Vec<Column>> {
        let column = |name: &str, value: &dyn Fn(&Observations) -> Option<f64>| {
            Column::new(name, sets.iter().map(|observations| value(observations.as_ref()?)))
        };
        let one = |name, value: fn(&Observations) -> f64| {
            vec![column(name, &|observations| Some(value(observations)))]
        };
        let percent =
            |part: usize, whole: usize| (whole > 0).then(|| 100.0 * part as f64 / whole as f64);
        let reaching = |observations: &Observations, level: f64| {
            observations.count() - observations.values().partition_point(|value| *value < level)
        };
        Ok(match self {
            Self::Rows => Vec::new(),
            Self::Count => vec![Column::new(
                "count",
                sets.iter()
                    .map(|observations| observations.as_ref().map_or(0, Observations::count)),
            )],
            Self::Sum => one("sum", Observations::sum),
            Self::Mean => one("mean", Observations::mean),
            Self::Sd => vec![column("sd", &Observations::deviation)],
            Self::MeanSd => {
                let decimals = decimals.unwrap_or_else(|| common_decimals(sets));
                let texts = sets.iter().map(|set| Some(mean_and_sd(set.as_ref()?, decimals)));
                vec![Column::new("mean-sd", texts)]
            }
            Self::Min => one("min", Observations::min),
            Self::Q1 => one("q1", |observations| observations.quantile(0.25)),
            Self::Median => one("median", Observations::median),
            Self::Q3 => one("q3", |observations| observations.quantile(0.75)),
            Self::Max => one("max", Observations::max),
            Self::Interval => {
                let (low, high): (Vec<_>, Vec<_>) = sets
                    .iter()
                    .map(|observations| {
                        observations
                            .as_ref()
                            .and_then(|observations| observations.mean_interval(confidence))
                            .unzip()
                    })
                    .unzip();
                vec![Column::new("low", low), Column::new("high", high)]
            }
            Self::Shares => (levels(metric, numbers)?.into_iter())
                .map(|level| {
                    column(&format!("share_{}", format_number(level)), &|observations| {
                        percent(
                            reaching(observations, level) - reaching(observations, level.next_up()),
                            observations.count(),
                        )
                    })
                })
                .collect(),
            Self::Progression => (levels(metric, numbers)?.windows(2))
                .map(|pair| {
                    column(
                        &format!("{}→{}", format_number(pair[0]), format_number(pair[1])),
                        &|observations| {
                            percent(
                                reaching(observations, pair[1]),
                                reaching(observations, pair[0]),
                            )
                        },
                    )
                })
                .collect(),
        })
    }
}

/// Such as `29.2 ± 3.5`.
fn mean_and_sd(observations: &Observations, decimals: usize) -> String {
    let spread = observations.deviation().map(|deviation| format!(" ± {deviation:.decimals$}"));
    format!("{:.decimals$}{}", observations.mean(), spread.unwrap_or_default())
}

/// To the second digit of a typical deviation, or further if a mean that is known to two digits
/// would lose them.
fn common_decimals(sets: &[Option<Observations>]) -> usize {
    let for_two_digits = |size: f64| {
        if size.is_normal() { (1.0 - size.log10().floor()).max(0.0) as usize } else { 0 }
    };
    let (mut own, mut least) = (Vec::new(), 0);
    for set in sets.iter().flatten() {
        let size = set.mean().abs();
        let decimals =
            for_two_digits(set.deviation().filter(|it| it.is_normal()).unwrap_or(size / 100.0));
        least = least.max(decimals.min(for_two_digits(size)));
        own.push(decimals);
    }
    own.sort_unstable();
    own.get(own.len() / 2).map_or(0, |&typical| typical.max(least))
}

/// The distinct values. Small counts are listed from 0 without gaps, as a count that never came
/// up is a finding too.
fn levels(metric: &str, numbers: &[Option<f64>]) -> anyhow::Result<Vec<f64>> {
    const SMALL: f64 = 20.0;
    let levels = distinct_levels(numbers.iter().flatten().copied());
    require!(
        levels.len() <= MOST_SHARES,
        "metric" => "`{metric}` has {} different values, and shares are for at most {MOST_SHARES}",
        levels.len();
        "use quartiles"
    );
    let are_counts =
        levels.iter().all(|level| level.fract() == 0.0 && (0.0..=SMALL).contains(level));
    Ok(match levels.last() {
        Some(&most) if are_counts => (0..=most as u32).map(f64::from).collect(),
        _ => levels,
    })
}
