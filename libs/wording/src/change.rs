//! Numbers in sentences.

/// Three significant digits, but every digit before the point.
pub fn rounded(number: f64) -> String {
    match number.abs() {
        0.0 => "0".into(),
        100.0..1e15 => format!("{number:.0}"),
        1e-5..100.0 => format!("{number:.2e}").parse().unwrap_or(number).to_string(),
        _ => format!("{number:.2e}"),
    }
}

/// Such as `+30% (27 to 33)`, for the `unit` `%`. It has two significant digits of the change, or
/// of the interval's reach if that is greater.
pub fn change_with_interval([change, low, high]: [f64; 3], unit: &str) -> String {
    let size = change.abs().max((high - low) / 2.0);
    let decimals =
        if size > 0.0 { (1.0 - size.log10().floor()).clamp(0.0, 9.0) as usize } else { 0 };
    // Adding zero folds -0.0 into 0.0.
    let rounded = |value: f64| format!("{value:.decimals$}").parse().unwrap_or(value) + 0.0;
    let [change, low, high] = [change, low, high].map(rounded);
    format!("{change:+.decimals$}{unit} ({low:.decimals$} to {high:.decimals$})")
}

/// Such as `+30% (95% interval 27 to 33)`.
pub fn change_with_named_interval(estimate: [f64; 3], unit: &str) -> String {
    change_with_interval(estimate, unit).replacen(" (", " (95% interval ", 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_keeps_what_a_reader_needs() {
        let numbers = [0.0, -0.0089541, 2.5, 99.96, 335_621.4, 1.234e-9];
        assert_eq!(numbers.map(rounded), ["0", "-0.00895", "2.5", "100", "335621", "1.23e-9"]);
    }

    #[test]
    fn all_three_numbers_have_the_same_decimals() {
        assert_eq!(change_with_interval([30.2, 26.9, 33.4], "%"), "+30% (27 to 33)");
        assert_eq!(change_with_interval([-0.0123, -0.02, -1e-4], ""), "-0.012 (-0.020 to 0.000)");
        assert_eq!(change_with_interval([-0.01, -4.26, 4.44], "%"), "+0.0% (-4.3 to 4.4)");
        assert_eq!(change_with_interval([0.0; 3], "%"), "+0% (0 to 0)");
    }
}
