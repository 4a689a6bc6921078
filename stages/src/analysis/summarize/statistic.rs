//! The statistics on offer, and the columns that each gives.

use anyhow::ensure;
use knobwise_expr::format_number;
use knobwise_frame::Column;
use knobwise_numeric::distinct_levels;
use knobwise_statistics::Sample;

const MOST_SHARES: usize = 100;

pub const STATISTIC_NAMES: &[&str] = &[
    "rows",
    "count",
    "sum",
    "mean",
    "sd",
    "mean-sd",
    "min",
    "q1",
    "median",
    "q3",
    "max",
    "interval",
    "shares",
    "progression",
];

#[derive(Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Statistic {
    /// All rows of a group, whatever their metrics.
    Rows,
    /// The rows in which the metric is not empty.
    Count,
    Sum,
    Mean,
    Sd,
    /// Both as one text, for a paper.
    #[serde(rename = "mean-sd")]
    MeanSd,
    Min,
    Q1,
    Median,
    Q3,
    Max,
    Interval,
    /// The percentage of rows that have each value.
    Shares,
    /// Of the rows that reach each value, the percentage that reach the next.
    Progression,
}

impl Statistic {
    pub fn is_one_column(self) -> bool {
        !matches!(self, Self::Interval | Self::Shares | Self::Progression)
    }

    /// A row for each of `samples`, which are parts of `numbers`.
    pub fn columns(
        self,
        metric: &str,
        numbers: &[Option<f64>],
        samples: &[Option<Sample>],
        confidence: f64,
    ) -> anyhow::Result<Vec<Column>> {
        let column = |name: &str, value: &dyn Fn(&Sample) -> Option<f64>| {
            Column::new(name, samples.iter().map(|sample| value(sample.as_ref()?)))
        };
        let one =
            |name, value: fn(&Sample) -> f64| vec![column(name, &|sample| Some(value(sample)))];
        let percent =
            |part: usize, whole: usize| (whole > 0).then(|| 100.0 * part as f64 / whole as f64);
        let reaching = |sample: &Sample, level: f64| {
            sample.count() - sample.values().partition_point(|value| *value < level)
        };
        Ok(match self {
            Self::Rows => Vec::new(),
            Self::Count => vec![Column::new(
                "count",
                samples.iter().map(|sample| sample.as_ref().map_or(0, Sample::count)),
            )],
            Self::Sum => one("sum", Sample::sum),
            Self::Mean => one("mean", Sample::mean),
            Self::Sd => vec![column("sd", &Sample::deviation)],
            Self::MeanSd => {
                let texts = samples.iter().map(|sample| sample.as_ref().map(mean_and_sd));
                vec![Column::new("mean-sd", texts)]
            }
            Self::Min => one("min", Sample::min),
            Self::Q1 => one("q1", |sample| sample.quantile(0.25)),
            Self::Median => one("median", Sample::median),
            Self::Q3 => one("q3", |sample| sample.quantile(0.75)),
            Self::Max => one("max", Sample::max),
            Self::Interval => {
                let (low, high): (Vec<_>, Vec<_>) = samples
                    .iter()
                    .map(|sample| {
                        sample.as_ref().and_then(|sample| sample.mean_interval(confidence)).unzip()
                    })
                    .unzip();
                vec![Column::new("low", low), Column::new("high", high)]
            }
            Self::Shares => (levels(metric, numbers)?.into_iter())
                .map(|level| {
                    column(&format!("share_{}", format_number(level)), &|sample| {
                        percent(
                            reaching(sample, level) - reaching(sample, level.next_up()),
                            sample.count(),
                        )
                    })
                })
                .collect(),
            Self::Progression => (levels(metric, numbers)?.windows(2))
                .map(|pair| {
                    column(
                        &format!("{}→{}", format_number(pair[0]), format_number(pair[1])),
                        &|sample| percent(reaching(sample, pair[1]), reaching(sample, pair[0])),
                    )
                })
                .collect(),
        })
    }
}

/// Such as `29.2 ± 3.5`: both to the second digit of the deviation.
fn mean_and_sd(sample: &Sample) -> String {
    let (mean, deviation) = (sample.mean(), sample.deviation());
    let scale = deviation.filter(|deviation| deviation.is_normal()).unwrap_or(mean.abs() / 100.0);
    let decimals = if scale > 0.0 { (1.0 - scale.log10().floor()).max(0.0) as usize } else { 0 };
    let spread = deviation.map(|deviation| format!(" ± {deviation:.decimals$}"));
    format!("{mean:.decimals$}{}", spread.unwrap_or_default())
}

/// The distinct values. Small counts are listed from 0 without gaps, as a count that never came
/// up is a finding too.
fn levels(metric: &str, numbers: &[Option<f64>]) -> anyhow::Result<Vec<f64>> {
    const SMALL: f64 = 20.0;
    let levels = distinct_levels(numbers.iter().flatten().copied());
    ensure!(
        levels.len() <= MOST_SHARES,
        "`{metric}` has {} different values, and shares are for at most {MOST_SHARES}; use quartiles",
        levels.len()
    );
    let are_counts =
        levels.iter().all(|level| level.fract() == 0.0 && (0.0..=SMALL).contains(level));
    Ok(match levels.last() {
        Some(&most) if are_counts => (0..=most as u32).map(f64::from).collect(),
        _ => levels,
    })
}
