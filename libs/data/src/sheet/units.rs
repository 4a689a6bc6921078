//! Amounts with a unit, such as `12 ms`, `1m30s` or `512MiB`.

use super::{Field, Marks, Numeral};

/// Each with its size in nanoseconds, so that every size is a whole number.
const TIMES: [(&[&str], f64); 7] = [
    (&["ns", "nsec", "nanoseconds"], 1.0),
    (&["us", "µs", "μs", "usec", "microseconds"], 1e3),
    (&["ms", "msec", "millis", "milliseconds"], 1e6),
    (&["s", "sec", "secs", "second", "seconds"], 1e9),
    (&["min", "mins", "m", "minute", "minutes"], 60e9),
    (&["h", "hr", "hour", "hours"], 3600e9),
    (&["d", "day", "days"], 86_400e9),
];

/// In bytes. A lone letter counts in powers of 1024, as in the flags of most programs.
const SIZES: [(&[&str], f64); 9] = [
    (&["B", "byte", "bytes"], 1.0),
    (&["kB", "KB", "kb"], 1e3),
    (&["MB", "mb"], 1e6),
    (&["GB", "gb"], 1e9),
    (&["TB", "tb"], 1e12),
    (&["KiB", "Ki", "K", "k"], 1024.0),
    (&["MiB", "Mi", "M", "m"], 1_048_576.0),
    (&["GiB", "Gi", "G", "g"], 1_073_741_824.0),
    (&["TiB", "Ti", "T"], 1_099_511_627_776.0),
];

/// The sizes of two units in one scale. Any other unit converts only to itself.
fn sizes(from: &str, to: &str) -> Option<(f64, f64)> {
    let in_scale = |scale: &[(&[&str], f64)]| {
        let size = |unit| scale.iter().find(|(names, _)| names.contains(&unit)).map(|it| it.1);
        size(from).zip(size(to))
    };
    (from == to).then_some((1.0, 1.0)).or_else(|| in_scale(&TIMES)).or_else(|| in_scale(&SIZES))
}

/// The numbers of a text, each with the unit that follows it. `None` if it is no amount.
pub(crate) fn terms(mut text: &str) -> Option<Vec<(Numeral, &str)>> {
    if let parts @ ([_, _] | [_, _, _]) = &text.split(':').collect::<Vec<_>>()[..] {
        let units = &["h", "min", "s"][3 - parts.len()..];
        let term = |(part, &unit): (&&str, _)| {
            Some((
                Numeral::parse(part)
                    .filter(|_| part.starts_with(|it: char| it.is_ascii_digit()))?,
                unit,
            ))
        };
        return parts.iter().zip(units).map(term).collect();
    }
    let mut terms = Vec::new();
    while !text.is_empty() {
        let is_exponent = |at: usize| {
            let rest = text[at..].strip_prefix(['e', 'E']);
            rest.is_some_and(|rest| {
                rest.starts_with(|it: char| it.is_ascii_digit() || "+-".contains(it))
            })
        };
        let starts_unit = |&(at, letter): &(usize, char)| {
            (letter.is_alphabetic() || "%°/".contains(letter)) && !is_exponent(at)
        };
        let (number, rest) = text.split_at(text.char_indices().find(starts_unit)?.0);
        let (unit, rest) =
            rest.split_at(rest.find(|it: char| it.is_ascii_digit()).unwrap_or(rest.len()));
        terms.push((Numeral::parse(number.trim())?, unit.trim()));
        text = rest;
    }
    // Only a time is written in parts. `4x4` and `7f3a` are no amounts.
    let is_time = |(_, unit): &(_, &str)| sizes(unit, "s").is_some();
    (terms.len() == 1 || (terms.len() > 1 && terms.iter().all(is_time))).then_some(terms)
}

/// What `text` comes to in `unit`, given the decimal marks of its column.
pub(crate) fn amount(text: &str, unit: &str, marks: Marks) -> Option<Field> {
    let mut sum = 0.0;
    for (numeral, own) in terms(text)? {
        let (from, to) = sizes(own, unit)?;
        match numeral.settle(marks, Marks::default()) {
            Field::Number(number) => sum += number * from / to,
            doubtful => return Some(doubtful),
        }
    }
    // So that `1.1 s` and `1100 ms` are one number.
    Some(Field::Number(format!("{sum:.14e}").parse().unwrap_or(sum)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_convert_only_within_their_scale() {
        let read = |text, unit| amount(text, unit, Marks::default());
        let cases = [
            ("1.1 s", "ms", 1100.0),
            ("850µs", "ms", 0.85),
            ("1m30.5s", "s", 90.5),
            ("1e3 ms", "s", 1.0),
            ("1:02:03", "s", 3723.0),
            ("1:30.5", "s", 90.5),
            ("2GiB", "MiB", 2048.0),
            ("512m", "G", 0.5),
            ("1 GB", "MB", 1000.0),
            ("-3,5 %", "%", -3.5),
            ("120 req/s", "req/s", 120.0),
        ];
        for (text, unit, value) in cases {
            assert_eq!(read(text, unit), Some(Field::Number(value)), "{text}");
        }
        assert_eq!(read("1,234 ms", "ms"), Some(Field::Ambiguous));
        for text in ["12 MB", "ms", "12", "", "4x4", "timeout", "2024-05-01T10:00", "1s 2"] {
            assert_eq!(read(text, "ms"), None, "{text}");
        }
    }
}
