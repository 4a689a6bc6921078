//! Models that are sums of products of options, and so can be read.

use knobwise_numeric::Features;

use crate::Model;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Factor {
    Value(usize),
    /// To base 10. Values that have no logarithm count as the least one in training, whose bits
    /// are `least`.
    Log {
        column: usize,
        least: u64,
    },
}

impl Factor {
    pub fn column(self) -> usize {
        match self {
            Self::Value(column) | Self::Log { column, .. } => column,
        }
    }
}

/// Ascending factors; none for the intercept.
pub(crate) type Product = Vec<Factor>;

pub(crate) fn product_values(product: &[Factor], features: &Features) -> Vec<f64> {
    let mut values = vec![1.0; features.rows()];
    for &factor in product {
        let column = &features.columns()[factor.column()];
        let of_level = |&level: &f64| match factor {
            Factor::Value(_) => level,
            Factor::Log { least, .. } => {
                libm::log10(if level > 0.0 { level } else { f64::from_bits(least) })
            }
        };
        let by_level: Vec<f64> = column.levels.iter().map(of_level).collect();
        for (value, &code) in values.iter_mut().zip(&column.codes) {
            *value *= by_level[code as usize];
        }
    }
    values
}

pub(crate) struct Formula {
    names: Vec<String>,
    terms: Vec<(f64, Product)>,
}

impl Formula {
    pub fn new(features: &Features, terms: Vec<(f64, Product)>) -> Self {
        Self { names: features.columns().iter().map(|column| column.name.clone()).collect(), terms }
    }

    fn name(&self, factor: Factor) -> String {
        let name = &self.names[factor.column()];
        match factor {
            Factor::Value(_) => name.clone(),
            Factor::Log { .. } => format!("log10({name})"),
        }
    }
}

/// Six significant digits, in the shortest form.
fn rounded(value: f64) -> String {
    let value: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    if value == 0.0 || (1e-4..1e9).contains(&value.abs()) {
        format!("{value}")
    } else {
        format!("{value:e}")
    }
}

impl Model for Formula {
    fn predict(&self, features: &Features) -> Vec<f64> {
        let mut sums = vec![0.0; features.rows()];
        for (coefficient, product) in &self.terms {
            match product[..] {
                [Factor::Value(column)] => {
                    (sums.iter_mut().zip(features.columns()[column].values()))
                        .for_each(|(sum, value)| *sum += coefficient * value)
                }
                _ => (sums.iter_mut().zip(product_values(product, features)))
                    .for_each(|(sum, value)| *sum += coefficient * value),
            }
        }
        sums
    }

    fn describe(&self) -> String {
        let mut text = String::new();
        for (coefficient, product) in &self.terms {
            text += &match (text.is_empty(), *coefficient < 0.0) {
                (true, _) => rounded(*coefficient),
                (_, true) => format!(" - {}", rounded(-coefficient)),
                (_, false) => format!(" + {}", rounded(*coefficient)),
            };
            text.extend(product.iter().map(|&factor| format!(" * {}", self.name(factor))));
        }
        text
    }

    fn terms(&self) -> Option<Vec<(String, f64)>> {
        let term = |(coefficient, product): &(f64, Product)| {
            let names: Vec<_> = product.iter().map(|&factor| self.name(factor)).collect();
            (if names.is_empty() { "1".into() } else { names.join(" * ") }, *coefficient)
        };
        Some(self.terms.iter().map(term).collect())
    }
}
