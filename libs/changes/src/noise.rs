//! How far each configuration's change would vary if it were measured again.

use std::f64::consts::FRAC_PI_2;

use itertools::Itertools;
use knobwise_statistics::{Observations, mean};
use libm::log;
use serde::{Deserialize, Serialize};

/// The runs that a stated deviation is taken to rest on. Few studies have fewer.
const ASSUMED_RUNS: f64 = 3.0;
/// A threshold stands for this many standard errors of a change.
const ERRORS_IN_THRESHOLD: f64 = 3.0;
/// Repetitions in one sitting miss what differs between sittings, and the configurations' own
/// scatter shows it. So the more of those there are, the less the repetitions count: at most this
/// many degrees of freedom, divided by their number.
const TRUST: f64 = 256.0;
const TRUST_IN_THRESHOLD: f64 = 64.0;

/// What is known of one configuration in one context.
#[derive(Clone, Copy, Debug)]
pub struct Reading<'a> {
    /// Finite and above zero.
    pub value: f64,
    /// The standard deviation of single runs.
    pub deviation: Option<f64>,
    /// What the value sums up, if that is known.
    pub runs: &'a [f64],
}

/// The estimated variance of a logarithm.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Scatter {
    variance: f64,
    freedom: f64,
}

impl Reading<'_> {
    fn is_mean(&self) -> bool {
        (mean(self.runs) / self.value - 1.0).abs() < 1e-12
    }

    /// The variance of the value as a share of that of one run.
    fn steadiness(&self) -> f64 {
        let count = self.runs.len() as f64;
        let is_inside = |side: f64| self.runs.iter().any(|run| side * (run - self.value) > 0.0);
        match self.runs.len() {
            0 | 1 if self.deviation.is_some() => 1.0 / ASSUMED_RUNS,
            0 | 1 => 1.0,
            _ if self.is_mean() => 1.0 / count,
            // A median. For normal noise, this is within 1% at odd counts, and errs high at even ones.
            _ if is_inside(1.0) && is_inside(-1.0) => FRAC_PI_2 * (1.0 - 0.43 / count) / count,
            // The least or the greatest run, by a like approximation.
            _ => 1.0 / count.sqrt(),
        }
    }

    fn logs(&self) -> Option<Vec<f64>> {
        let is_usable = self.runs.len() > 1 && self.runs.iter().all(|&run| run > 0.0);
        is_usable.then(|| self.runs.iter().map(|&run| log(run)).collect())
    }

    /// That of one run.
    fn scatter(&self) -> Option<Scatter> {
        let relative = (self.deviation? / self.value).min(1e3);
        let count = if self.runs.len() > 1 { self.runs.len() as f64 } else { ASSUMED_RUNS };
        let variance = self.logs().and_then(variance).unwrap_or(relative * relative);
        Some(Scatter { variance, freedom: count - 1.0 })
    }
}

fn variance(values: Vec<f64>) -> Option<f64> {
    Observations::new(values)?.deviation().map(|deviation| deviation * deviation)
}

/// From each side's own runs. A side that has no deviation borrows the other's.
fn apart([before, after]: &[Reading; 2]) -> Option<Scatter> {
    let (earlier, later) = (before.scatter(), after.scatter());
    let variance = earlier.or(later)?.variance * before.steadiness()
        + later.or(earlier)?.variance * after.steadiness();
    Some(Scatter { variance, freedom: earlier.iter().chain(&later).map(|it| it.freedom).sum() })
}

/// From the ratios within each round, which a slow drift of the machine leaves alone.
fn by_rounds([before, after]: &[Reading; 2]) -> Option<Scatter> {
    let (earlier, later) = (before.logs()?, after.logs()?);
    let rounds = Some(earlier.len()).filter(|&rounds| rounds == later.len())? as f64;
    let variance = variance(later.iter().zip(&earlier).map(|(b, a)| b - a).collect())?;
    // Under a strong drift, both medians are the runs of one round.
    let share = if before.is_mean() && after.is_mean() { 1.0 / rounds } else { 1.0 };
    Some(Scatter { variance: variance * share, freedom: rounds - 1.0 })
}

fn pooled(scatters: &[Scatter]) -> Scatter {
    let freedom: f64 = scatters.iter().map(|it| it.freedom).sum();
    let squares: f64 = scatters.iter().map(|it| it.variance * it.freedom).sum();
    Scatter { variance: squares / freedom.max(1.0), freedom }
}

/// Whether Bartlett's test, at 2%, lets them be estimates of one variance.
fn are_alike(scatters: &[Scatter]) -> bool {
    let (all, rivals) = (pooled(scatters), scatters.len() as f64 - 1.0);
    if rivals < 1.0 || all.variance == 0.0 {
        return true;
    }
    // Rounded runs may be equal by chance, which would decide the test alone.
    let unlikeness = |it: &Scatter| -it.freedom * log((it.variance / all.variance).max(1e-3));
    let inverses = scatters.iter().map(|it| 1.0 / it.freedom).sum::<f64>() - 1.0 / all.freedom;
    let statistic = scatters.iter().map(unlikeness).sum::<f64>() / (1.0 + inverses / 3.0 / rivals);
    // Wilson and Hilferty's approximation of the chi-squared distribution.
    let spread = 2.0 / (9.0 * rivals);
    libm::cbrt(statistic / rivals) < 1.0 - spread + 2.054 * spread.sqrt()
}

/// Its layout is part of the cache's format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Noise {
    usual: Scatter,
    /// For each configuration. Empty if they are all alike.
    own: Vec<Scatter>,
    /// Whether it follows from a threshold rather than from repetitions.
    pub is_assumed: bool,
}

impl Noise {
    pub fn new(
        pairs: &[[Reading; 2]],
        logs: &[f64],
        threshold: Option<f64>,
        in_rounds: bool,
    ) -> Option<Self> {
        // Values that repeat exactly still get some noise, well above rounding error.
        let squares = logs.iter().map(|log| log * log).sum::<f64>() / logs.len().max(1) as f64;
        let least = 1e-8 * squares + 1e-18;
        let mut each = pairs.iter().map(apart).collect_vec();
        let mut known = each.iter().flatten().copied().collect_vec();
        if known.is_empty() {
            let percent = threshold.or(pairs.is_empty().then_some(0.0))?;
            let error = libm::log1p(percent / 100.0) / ERRORS_IN_THRESHOLD;
            let usual = Scatter { variance: (error * error).max(least), freedom: 1e9 };
            return Some(Self { usual, own: Vec::new(), is_assumed: true });
        }
        let paired: Option<Vec<_>> =
            pairs.iter().map(|it| by_rounds(it).filter(|_| in_rounds)).collect();
        let is_steadier = |paired: &Vec<_>| pooled(paired).variance < pooled(&known).variance / 2.0;
        if let Some(paired) = paired.filter(is_steadier) {
            (each, known) = (paired.iter().copied().map(Some).collect(), paired);
        }

        let mut usual = pooled(&known);
        let is_even = are_alike(&known) && known.len() == each.len();
        if !are_alike(&known) {
            // A few wild runs must not hide what happens to the other configurations.
            let variances = Observations::new(known.iter().map(|it| it.variance).collect())?;
            let most = variances.values()[(known.len() - 1) * 9 / 10];
            usual.variance = mean(&known.iter().map(|it| it.variance.min(most)).collect_vec());
        }
        usual.variance = usual.variance.max(least);
        // What has no deviation is one run on each side.
        let unknown = Scatter { variance: usual.variance * ASSUMED_RUNS, freedom: 2.0 };
        let own = each.into_iter().filter(|_| !is_even).map(|own| own.unwrap_or(unknown));
        let own = own.map(|own| Scatter { variance: own.variance.max(least), ..own }).collect();
        Some(Self { usual, own, is_assumed: false })
    }

    pub fn is_even(&self) -> bool {
        self.own.is_empty()
    }

    /// Whether it is small. Large noise comes in bursts, and is far from normal.
    pub fn is_mild(&self) -> bool {
        self.usual.variance < 0.1 * 0.1
    }

    /// A configuration's few runs may agree by luck, so it is never below the usual one.
    pub fn variance(&self, row: usize) -> f64 {
        self.own_variance(row).max(self.usual.variance)
    }

    /// Only a mean of several is to be trusted.
    pub fn own_variance(&self, row: usize) -> f64 {
        self.own.get(row).unwrap_or(&self.usual).variance
    }

    /// The degrees of freedom behind the variances of `rows`.
    pub fn freedom(&self, rows: impl Iterator<Item = usize>) -> f64 {
        match self.is_even() {
            true => self.usual.freedom,
            false => rows.map(|row| self.own[row].freedom).sum(),
        }
    }

    /// How many of those count beside the scatter of so many configurations.
    pub fn trusted(&self, freedom: f64, configurations: usize) -> f64 {
        let trust = if self.is_assumed { TRUST_IN_THRESHOLD } else { TRUST };
        freedom.min(trust / configurations as f64).max(1.0)
    }
}
