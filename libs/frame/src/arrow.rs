//! Frames for other programs in this process, by Arrow's C stream interface.

use polars_arrow::array::StructArray;
use polars_arrow::datatypes::{ArrowDataType, Field};
pub use polars_arrow::ffi::ArrowArrayStream;
use polars_core::prelude::{CompatLevel, SchemaExt};

use crate::Frame;

impl Frame {
    /// A stream of one batch, which shares the frame's memory.
    pub fn to_arrow(&self) -> ArrowArrayStream {
        let mut frame = self.0.clone();
        frame.rechunk_mut();
        let fields = frame.schema().to_arrow(CompatLevel::newest()).into_iter_values().collect();
        let rows = ArrowDataType::Struct(fields);
        let columns = frame.columns().iter().map(|column| column.as_materialized_series());
        let arrays = columns.map(|column| column.to_arrow(0, CompatLevel::newest())).collect();
        let batch = StructArray::new(rows.clone(), self.rows(), arrays, None).boxed();
        let field = Field::new("".into(), rows, false);
        polars_arrow::ffi::export_iterator(Box::new([Ok(batch)].into_iter()), field)
    }
}
