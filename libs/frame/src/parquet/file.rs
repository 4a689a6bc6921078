//! Parquet files that other programs wrote.

use std::io::Cursor;

use knobwise_wording::message;
use polars_arrow::array::Array;
use polars_arrow::datatypes::{ArrowDataType, Field};
use polars_buffer::Buffer;
use polars_parquet::read::{
    self, BasicDecompressor, FileMetadata, PageReader, ParquetType, PrimitiveLogicalType,
    RowGroupMetadata,
};

use super::{arrays, damage};
use crate::{Result, Values, from_library};

pub struct ParquetFile<'a> {
    bytes: &'a [u8],
    metadata: FileMetadata,
    fields: Vec<Field>,
    /// The columns that pandas names as its index.
    index: Vec<String>,
}

pub struct ParquetColumn {
    pub name: String,
    /// Whether it was the whole index of a pandas data frame.
    pub is_index: bool,
    /// One column that cannot be read leaves the others whole.
    pub values: Result<Values>,
}

impl<'a> ParquetFile<'a> {
    /// Reads no column yet, so that the caller can look at the size first.
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        damage::check_footer(bytes)?;
        damage::without_panic(|| {
            let metadata = read::read_metadata(&mut Cursor::new(bytes)).map_err(from_library)?;
            damage::check_rows(&metadata)?;
            let schema = read::infer_schema(&metadata).map_err(from_library)?;
            let stored = metadata.schema().fields();
            let fields = schema.iter_values().zip(stored).map(plain_field).collect();
            let index = pandas_index(&metadata).unwrap_or_default();
            Ok(Self { bytes, metadata, fields, index })
        })
    }

    pub fn rows(&self) -> usize {
        self.metadata.num_rows
    }

    pub fn width(&self) -> usize {
        self.fields.len()
    }

    /// Reads one column at a time, for a caller that keeps them in a smaller form.
    pub fn columns(&self) -> impl Iterator<Item = ParquetColumn> + '_ {
        self.fields.iter().map(|field| ParquetColumn {
            name: field.name.to_string(),
            is_index: self.index == [field.name.as_str()],
            values: damage::without_panic(|| self.values(field)),
        })
    }

    fn values(&self, field: &Field) -> Result<Values> {
        let mut parts = Vec::new();
        for group in self.metadata.row_groups.iter().filter(|group| group.num_rows() > 0) {
            parts.extend(self.arrays(group, field)?);
        }
        let values = arrays::values(field.dtype(), &parts);
        if values.len() != self.rows() {
            return Err(message!("it has {} of {} rows", values.len(), self.rows()));
        }
        Ok(values)
    }

    fn arrays(&self, group: &RowGroupMetadata, field: &Field) -> Result<Vec<Box<dyn Array>>> {
        let (mut pages, mut types) = (Vec::new(), Vec::new());
        for chunk in group.columns_under_root_iter(&field.name).into_iter().flatten() {
            let stored = damage::checked_pages(self.bytes, chunk, group.num_rows())?;
            let stored = Cursor::new(Buffer::from(stored.to_vec()));
            let reader = PageReader::new(stored, chunk, Vec::new(), usize::MAX);
            pages.push(BasicDecompressor::new(reader, Vec::new()));
            types.push(&chunk.descriptor().descriptor.primitive_type);
        }
        let read = read::column_iter_to_arrays(pages, types, field.clone(), None);
        Ok(read.map_err(from_library)?.0)
    }
}

/// The field as it is best decoded: a dictionary as its entries, and a moment in UTC.
fn plain_field((field, stored): (&Field, &ParquetType)) -> Field {
    let is_half = matches!(stored, ParquetType::PrimitiveType(stored)
        if stored.logical_type == Some(PrimitiveLogicalType::Float16));
    let dtype = match field.dtype().to_storage() {
        _ if is_half => ArrowDataType::Float16,
        ArrowDataType::Dictionary(_, entries, _) => (**entries).clone(),
        ArrowDataType::Timestamp(unit, _) => ArrowDataType::Timestamp(*unit, None),
        // Parquet has no times in whole seconds.
        ArrowDataType::Time32(_) => {
            ArrowDataType::Time32(polars_arrow::datatypes::TimeUnit::Millisecond)
        }
        other => other.clone(),
    };
    Field::new(field.name.clone(), dtype, field.is_nullable)
}

/// See "Storing pandas DataFrame objects in Apache Parquet format" in pandas' manual.
fn pandas_index(metadata: &FileMetadata) -> Option<Vec<String>> {
    let entry = metadata.key_value_metadata().iter().flatten().find(|pair| pair.key == "pandas")?;
    let mut described: serde_json::Value = serde_json::from_str(entry.value.as_ref()?).ok()?;
    serde_json::from_value(described.get_mut("index_columns")?.take()).ok()
}
