//! Arrow's many types as the four that a frame has.

use std::sync::Arc;

use polars_arrow::array::{
    Array, BinaryViewArray, BooleanArray, Float16Array, PrimitiveArray, Utf8ViewArray,
    get_value_display,
};
use polars_arrow::datatypes::{ArrowDataType as Type, TimeUnit};
use polars_arrow::temporal_conversions::timeunit_scale;
use polars_arrow::types::{NativeType, i256};

use crate::Values;
use crate::convert::shared_texts;

type Parts = [Box<dyn Array>];

/// The entries of `parts`, which all have the type `held`. What is no number or truth is text.
pub(super) fn values(held: &Type, parts: &Parts) -> Values {
    match held {
        Type::Boolean => each::<BooleanArray>(parts).flatten().collect(),
        Type::Int8 => Values::Int(mapped::<i8, _>(parts, i64::from)),
        Type::Int16 => Values::Int(mapped::<i16, _>(parts, i64::from)),
        Type::Int32 => Values::Int(mapped::<i32, _>(parts, i64::from)),
        Type::Int64 => Values::Int(mapped::<i64, _>(parts, i64::from)),
        Type::UInt8 => Values::Int(mapped::<u8, _>(parts, i64::from)),
        Type::UInt16 => Values::Int(mapped::<u16, _>(parts, i64::from)),
        Type::UInt32 => Values::Int(mapped::<u32, _>(parts, i64::from)),
        Type::UInt64 => decimals(mapped(parts, |digits: u64| digits.to_string()), 0),
        Type::Int128 => decimals(mapped(parts, |digits: i128| digits.to_string()), 0),
        Type::UInt128 => decimals(mapped(parts, |digits: u128| digits.to_string()), 0),
        Type::Decimal(_, scale) => {
            decimals(mapped(parts, |digits: i128| digits.to_string()), *scale)
        }
        Type::Decimal256(_, scale) => {
            decimals(mapped(parts, |digits: i256| digits.0.to_string()), *scale)
        }
        Type::Float16 => {
            let halves = each::<Float16Array>(parts).flatten();
            halves.map(|half| half.map(|&half| from_half(half))).collect()
        }
        Type::Float32 => Values::Float(mapped(parts, from_single)),
        Type::Float64 => Values::Float(mapped::<f64, _>(parts, f64::from)),
        Type::Duration(unit) => {
            let per_second = timeunit_scale(*unit, TimeUnit::Second);
            Values::Float(mapped(parts, |ticks: i64| ticks as f64 / per_second))
        }
        Type::Utf8View => {
            Values::Text(shared_texts(each::<Utf8ViewArray>(parts).flatten()).collect())
        }
        Type::BinaryView => {
            let text = |bytes: &[u8]| {
                str::from_utf8(bytes).map_or_else(|_| bytes.escape_ascii().to_string(), Into::into)
            };
            each::<BinaryViewArray>(parts).flatten().map(|bytes| bytes.map(text)).collect()
        }
        Type::Null => Values::Float(vec![None; parts.iter().map(|part| part.len()).sum()]),
        _ => Values::Text(parts.iter().flat_map(|part| displayed(&**part)).collect()),
    }
}

fn each<A: Array>(parts: &Parts) -> impl Iterator<Item = &A> {
    parts.iter().map(|part| part.as_any().downcast_ref().expect("a part has its column's type"))
}

fn mapped<T: NativeType, U>(parts: &Parts, map: impl Fn(T) -> U) -> Vec<Option<U>> {
    let mut entries = Vec::with_capacity(parts.iter().map(|part| part.len()).sum());
    for part in each::<PrimitiveArray<T>>(parts) {
        if part.has_nulls() {
            entries.extend(part.iter().map(|entry| entry.copied().map(&map)));
        } else {
            entries.extend(part.values().iter().map(|&value| Some(map(value))));
        }
    }
    entries
}

/// Whole numbers that are too long for 64 bits are text, as floats would merge them.
fn decimals(entries: Vec<Option<String>>, scale: usize) -> Values {
    if scale > 0 {
        let number = |digits: String| format!("{digits}e-{scale}").parse::<f64>().ok();
        entries.into_iter().map(|digits| digits.and_then(number)).collect()
    } else if entries.iter().flatten().all(|digits| digits.parse::<i64>().is_ok()) {
        entries.into_iter().map(|digits| digits?.parse::<i64>().ok()).collect()
    } else {
        entries.into_iter().collect()
    }
}

/// Whether a narrow float is the very number that was meant: a whole one or a power of two.
fn is_exact(value: f64) -> bool {
    !value.is_finite() || (value.fract() == 0.0 && value.abs() < 1e10) || value.to_bits() << 12 == 0
}

/// The shortest decimal that rounds to it: 0.1, not 0.10000000149.
fn from_single(single: f32) -> f64 {
    let value = f64::from(single);
    if is_exact(value) { value } else { format!("{single:e}").parse().unwrap_or(value) }
}

fn from_half<H: Copy + PartialEq + From<f64> + Into<f64>>(half: H) -> f64 {
    let value = half.into();
    let rounded = (0..5).filter_map(|digits| format!("{value:.digits$e}").parse().ok());
    let shortest = { rounded }.find(|&rounded| H::from(rounded) == half);
    shortest.filter(|_| !is_exact(value)).unwrap_or(value)
}

/// Dates, times, lists and structures.
fn displayed(part: &dyn Array) -> Vec<Option<Arc<str>>> {
    let write = get_value_display(part, "null");
    let text = |row| {
        let mut text = String::new();
        write(&mut text, row).expect("a string grows");
        text.into()
    };
    (0..part.len()).map(|row| part.is_valid(row).then(|| text(row))).collect()
}
