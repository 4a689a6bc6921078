//! A configuration space and what has been measured in it.

use std::sync::{Arc, OnceLock};

use knobwise_expr::Expr;
use knobwise_space::{Configurations, Encoding, RowIndex, Space};
use serde::{Deserialize, Serialize};

use crate::order::Order;
use crate::{Error, Result};

/// Equal data have equal bytes, whatever the format or the row order of their files.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Data {
    space: Arc<Space>,
    encoding: Encoding,
    rows: Configurations,
    target: Option<Target>,
    planted: Vec<Planted>,
    #[serde(skip)]
    index: OnceLock<RowIndex>,
}

/// The measured property.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub name: String,
    /// A finite value for each of [`Data::rows`].
    pub values: Vec<f64>,
}

/// A subgroup that was made exceptional on purpose.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Planted {
    /// A conjunction of `option == value`, over the options in their natural form.
    pub rule: Expr,
    /// The ascending indexes of the rows that satisfy it.
    pub members: Vec<u32>,
}

impl Data {
    /// A space in which nothing has been measured.
    pub fn unmeasured(space: Arc<Space>, encoding: Encoding) -> Self {
        let rows = Configurations::new(space.all_options());
        Self { space, encoding, rows, target: None, planted: Vec::new(), index: OnceLock::new() }
    }

    /// `rows` are distinct and valid, over all options, in any order.
    ///
    /// # Panics
    /// Unless the target has a value for each row.
    pub fn measured(
        space: Arc<Space>,
        encoding: Encoding,
        mut rows: Configurations,
        mut target: Target,
    ) -> Self {
        assert_eq!(rows.len(), target.values.len(), "a value for each row");
        if !rows.iter().is_sorted() {
            let order = Order::new(space.options(), &rows).indexes;
            rows = rows.take(&order);
            target.values = order.iter().map(|&row| target.values[row as usize]).collect();
        }
        // Adding zero folds -0.0 into 0.0.
        target.values.iter_mut().for_each(|value| *value += 0.0);
        Self { rows, target: Some(target), ..Self::unmeasured(space, encoding) }
    }

    pub fn space(&self) -> &Arc<Space> {
        &self.space
    }

    /// The form that each option had in the table or, without one, in the model.
    pub fn encoding(&self) -> &Encoding {
        &self.encoding
    }

    /// The measured configurations: distinct, valid, ascending, and over all options.
    pub fn rows(&self) -> &Configurations {
        &self.rows
    }

    /// Absent exactly when there are no rows.
    pub fn target(&self) -> Option<&Target> {
        self.target.as_ref()
    }

    pub fn planted(&self) -> &[Planted] {
        &self.planted
    }

    /// The index in [`Self::rows`] of a configuration over all options, if it was measured.
    pub fn find(&self, configuration: &[u32]) -> Option<u32> {
        self.index.get_or_init(|| RowIndex::new(&self.rows)).find(&self.rows, configuration)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("plain data serializes")
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        postcard::from_bytes(bytes)
            .map_err(|error| Error(format!("the stored data are damaged ({error})")))
    }

    pub(crate) fn with_planted(
        self,
        encoding: Encoding,
        target: Target,
        planted: Vec<Planted>,
    ) -> Self {
        Self { encoding, target: Some(target), planted, ..self }
    }
}
