//! A dataset as a table: a column for each encoded option, then the properties.

use std::borrow::Cow;

use anyhow::Result;
use itertools::Itertools;
use knobwise_data::Data;
use knobwise_expr::Value;
use knobwise_frame::{Column, Frame, Scalar, Values};
use knobwise_numeric::is_whole;
use knobwise_space::{ConfigOption, Configurations, Encoding, Entries, Range, Space};
use knobwise_wording::{counted, listed, quoted};

use super::Dataset;
use super::rows::is_complete;

/// Its first `most` rows.
pub(super) fn of(dataset: &Dataset, most: usize) -> Result<Frame> {
    let (data, mut rows) = (dataset.data(), dataset.configurations()?);
    if rows.len() > most {
        rows = Cow::Owned(rows.take(&(0..most as u32).collect::<Vec<_>>()));
    }
    let properties = data.properties().filter(|_| is_complete(data, &rows)).map(|property| {
        // The rows of whole data are at their own places, so no index need be built.
        let index = |(place, row): (usize, &[u32])| match place < data.rows().len()
            && data.rows().row(place) == row
        {
            true => Some(place),
            false => data.find(row).map(|index| index as usize),
        };
        let values = rows
            .iter()
            .enumerate()
            .map(|row| Some(property.values[index(row)?]).filter(|it| !it.is_nan()));
        Column::new(&property.name, values)
    });
    let options = option_columns(dataset.space(), dataset.encoding(), &rows);
    Ok(Frame::from_lazy(rows.len(), &mut options.chain(properties))?)
}

/// Options whose values are all whole get integer columns.
pub fn option_columns(
    space: &Space,
    encoding: &Encoding,
    rows: &Configurations,
) -> impl Iterator<Item = Column> {
    let entry = |value: Value| match value {
        Value::Number(number) if is_whole(number) => Scalar::Int(number as i64),
        Value::Number(number) => Scalar::Float(number),
        Value::Text(text) => Scalar::text(text),
        Value::Bool(value) => Scalar::Bool(value),
        Value::Null => Scalar::Null,
    };
    // The columns of a one-hot option follow each other, and share one pass over the rows.
    let (mut position, mut codes) = (None, Vec::new());
    let column = move |column: knobwise_space::Column| {
        if position.replace(column.position) != position {
            codes = rows.column(column.position).collect();
        }
        let option = &space.options()[column.option as usize];
        if let Entries::Range(..) = column.entries {
            return range_column(&column, option, &codes);
        }
        let levels = 0..option.levels();
        let by_level: Values = levels.map(|level| entry(column.value(level))).collect();
        let values = by_level.take(codes.iter().map(|&level| level as usize));
        Column { name: column.name, values }
    };
    encoding.columns(space, rows.options()).into_iter().map(column)
}

/// Its type does not depend on which values the rows have.
fn range_column(column: &knobwise_space::Column, option: &ConfigOption, levels: &[u32]) -> Column {
    let number = |level: u32| match column.value(level) {
        Value::Number(number) => Some(number),
        _ => None,
    };
    // Read from the text, since a large whole number is no float.
    let whole = |level: u32| option.text(level).parse::<i64>().ok();
    let fits = |level: u32| column.value(level) == option.value(level) && whole(level).is_some();
    let first = u32::from(option.inactive_level().is_some());
    match option.range().is_some_and(Range::is_whole) && fits(first) && fits(option.levels() - 1) {
        true => Column::new(&column.name, levels.iter().map(|&level| whole(level))),
        false => Column::new(&column.name, levels.iter().map(|&level| number(level))),
    }
}

/// Such as `` `time` of 8 configurations; on/off: `fast`; numeric: `level` (1, 2, 3) ``.
pub(super) fn overview(data: &Data) -> String {
    const SHOWN: usize = 50;
    let kind = |option: &ConfigOption| match option {
        _ if option.is_switch() => "on/off",
        _ if option.is_numeric() => "numeric",
        _ => "categorical",
    };
    let with_values = |option: &ConfigOption| match option.describe() {
        values if values.is_empty() => quoted(&option.name),
        values => format!("{} ({})", quoted(&option.name), values.replace(char::is_control, " ")),
    };
    let of_kind = |wanted| {
        let mut options = data.space().options().iter().filter(|option| kind(option) == wanted);
        let names = options.by_ref().take(SHOWN).map(with_values).join(", ");
        let more =
            Some(options.count()).filter(|&more| more > 0).map(|more| format!(" and {more} more"));
        (!names.is_empty()).then(|| format!("; {wanted}: {names}{}", more.unwrap_or_default()))
    };
    let measured = data.target().map_or("nothing measured".to_owned(), |_| {
        let names = listed(data.properties().map(|property| &property.name));
        format!("{names} of {}", counted(data.rows().len(), "configuration"))
    });
    measured
        + &["on/off", "numeric", "categorical"].into_iter().filter_map(of_kind).collect::<String>()
}
