//! Columns of categories.

use std::collections::BTreeSet;

/// One category for each observation.
#[derive(Clone, Debug, Default)]
pub struct Levels {
    pub label: String,
    /// In the order of display.
    pub names: Vec<String>,
    /// Indices into `names`.
    pub codes: Vec<usize>,
    /// Whether the names stand for rising amounts, which colours then follow.
    pub ordered: bool,
}

impl Levels {
    /// `count` observations of one category.
    pub fn single(label: &str, name: String, count: usize) -> Self {
        Self { label: label.to_owned(), names: vec![name], codes: vec![0; count], ordered: false }
    }

    /// Drops the names that no observation has.
    pub fn without_unused(&self) -> Self {
        self.recoded(&self.codes, |code| self.names[code].clone())
    }

    /// A category for each combination that occurs.
    pub fn crossed(&self, inner: &Self) -> Self {
        let count = inner.names.len();
        let codes: Vec<usize> = self
            .codes
            .iter()
            .zip(&inner.codes)
            .map(|(outer, inner)| outer * count + inner)
            .collect();
        let name =
            |code: usize| format!("{}: {}", self.names[code / count], inner.names[code % count]);
        Self {
            label: format!("{}: {}", self.label, inner.label),
            ordered: false,
            ..self.recoded(&codes, name)
        }
    }

    /// Moves the observations from `first` on into a new, last category.
    pub fn pool_from(&mut self, first: usize, name: String) {
        self.codes[first..].fill(self.names.len());
        self.names.push(name);
        self.ordered = false;
    }

    fn recoded(&self, codes: &[usize], name: impl Fn(usize) -> String) -> Self {
        let used = Vec::from_iter(codes.iter().copied().collect::<BTreeSet<_>>());
        Self {
            label: self.label.clone(),
            codes: codes.iter().map(|code| used.partition_point(|other| other < code)).collect(),
            names: used.into_iter().map(name).collect(),
            ordered: self.ordered,
        }
    }
}
