//! What other contexts measured, as a value for any configuration.

use std::collections::HashMap;
use std::sync::OnceLock;

use knobwise_numeric::{Features, Random};

use super::surface::Surfaces;
use super::unscaled;
use crate::auto::Scale;
use crate::columns::range;
use crate::scaling::Affine;

/// The spread of a context over the space is judged by this many rows.
const TYPICAL_ROWS: usize = 1000;

/// The measurements of one other workload, release or machine.
#[derive(Clone)]
pub struct Context {
    pub name: String,
    /// The columns of the model that is to be learnt. One that the context lacks is constant.
    pub features: Features,
    /// At least one.
    pub values: Vec<f64>,
}

/// Measured values where there are any, and a model's elsewhere.
pub struct Related {
    /// With values that are centred, and either logarithms or of deviation 1.
    pub(super) contexts: Vec<Context>,
    pub(super) is_logged: bool,
    /// What took each context's values, or their logarithms, to these.
    standards: Vec<Affine>,
    is_hurried: bool,
    tables: Vec<Table>,
    surfaces: OnceLock<Surfaces>,
    typical: OnceLock<Vec<Vec<f64>>>,
}

/// Finds a context's value by the columns that vary in it.
struct Table {
    columns: Vec<usize>,
    /// The mean of each configuration's values, and their count.
    values: HashMap<u64, (f64, f64)>,
}

/// A hash of each row. A collision would only mislead the model about that row.
fn keys(features: &Features, columns: &[usize]) -> Vec<u64> {
    let mut keys = vec![0u64; features.rows()];
    for &column in columns {
        for (key, value) in keys.iter_mut().zip(features.columns()[column].values()) {
            *key = knobwise_numeric::mix(*key, value);
        }
    }
    keys
}

impl Table {
    fn new(Context { features, values: measured, .. }: &Context) -> Self {
        let varies = |&column: &usize| !features.columns()[column].is_constant();
        let columns: Vec<usize> = (0..features.columns().len()).filter(varies).collect();
        let mut values = HashMap::with_capacity(measured.len());
        for (key, value) in keys(features, &columns).into_iter().zip(measured) {
            let (mean, count) = values.entry(key).or_insert((0.0, 0.0));
            *count += 1.0;
            *mean += (value - *mean) / *count;
        }
        Self { columns, values }
    }
}

/// A timer shows 0 for what is below its resolution, which is no reason to give up logarithms.
fn has_logarithms(values: &[f64]) -> bool {
    let zeros = values.iter().filter(|&&value| value == 0.0).count();
    range(values).0 >= 0.0 && 2 * zeros < values.len()
}

fn rescale(values: &mut [f64], is_logged: bool) -> Affine {
    if is_logged {
        let least = values.iter().copied().filter(|&value| value > 0.0).fold(f64::MAX, f64::min);
        let floor = (least / 2.0).max(f64::MIN_POSITIVE);
        values.iter_mut().for_each(|value| *value = libm::log(value.max(floor)));
    }
    let standard = Affine::centring(values, !is_logged);
    values.iter_mut().for_each(|value| *value = standard.apply(*value));
    standard
}

impl Related {
    /// There is at least one context. `is_relative` says that what is to be learnt is positive.
    pub fn new(mut contexts: Vec<Context>, is_relative: bool) -> Self {
        let is_logged = is_relative && contexts.iter().all(|one| has_logarithms(&one.values));
        let standards = contexts.iter_mut().map(|it| rescale(&mut it.values, is_logged)).collect();
        let tables = contexts.iter().map(Table::new).collect();
        let (surfaces, typical) = Default::default();
        Self { contexts, is_logged, standards, is_hurried: false, tables, surfaces, typical }
    }

    /// With models that are less accurate, but quick to ask about a few rows at a time.
    pub fn hurried(self) -> Self {
        Self { is_hurried: true, ..self }
    }

    /// Per context and row, in the context's own unit.
    pub fn estimates(&self, features: &Features) -> Vec<Vec<f64>> {
        let (mut values, scale) = (self.values(features), Scale { is_logged: self.is_logged });
        for (values, standard) in values.iter_mut().zip(&self.standards) {
            values.iter_mut().for_each(|value| *value = unscaled(scale, standard.undo(*value)));
        }
        values
    }

    /// Per context and row. They rise with the measurements, and are 0 for a typical one.
    fn values(&self, features: &Features) -> Vec<Vec<f64>> {
        let (mut columns, mut of_rows) = (None, Vec::new());
        let mut look_up = |index: usize| {
            let table = &self.tables[index];
            if columns.replace(&table.columns) != Some(&table.columns) {
                of_rows = keys(features, &table.columns);
            }
            Vec::from_iter(
                of_rows.iter().map(|key| table.values.get(key).map_or(f64::NAN, |found| found.0)),
            )
        };
        let mut values: Vec<Vec<f64>> = (0..self.tables.len()).map(&mut look_up).collect();
        let has_gap = |&row: &u32| values.iter().any(|values| values[row as usize].is_nan());
        let gaps: Vec<u32> = (0..features.rows() as u32).filter(has_gap).collect();
        if !gaps.is_empty() {
            let modelled = self.surfaces().predict(&features.take(&gaps));
            for (values, modelled) in values.iter_mut().zip(modelled) {
                for (&row, value) in gaps.iter().zip(modelled) {
                    if values[row as usize].is_nan() {
                        values[row as usize] = value;
                    }
                }
            }
        }
        values
    }

    /// [`Self::values`], and last a model of what the contexts have in common, which lacks their noise.
    pub(super) fn with_smoothed(&self, features: &Features) -> Vec<Vec<f64>> {
        let mut values = self.values(features);
        values.push(self.surfaces().common(features));
        values
    }

    fn surfaces(&self) -> &Surfaces {
        self.surfaces.get_or_init(|| Surfaces::fit(&self.contexts, self.is_logged, self.is_hurried))
    }

    /// The [`Self::with_smoothed`] of some rows of the largest context.
    pub(super) fn typical(&self) -> &[Vec<f64>] {
        self.typical.get_or_init(|| {
            let largest = self.contexts.iter().max_by_key(|context| context.values.len());
            let features = &largest.expect("there is a context").features;
            let mut rows = (0..features.rows() as u32).collect();
            Random::new(0, "typical").thin(&mut rows, TYPICAL_ROWS);
            self.with_smoothed(&features.take(&rows))
        })
    }
}
