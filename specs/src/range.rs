//! The values of a sweep key: a scalar, a list, or `{first, last}` with a `step` or `factor`.

use knobwise_expr::Operator;
use knobwise_wording::message;

use crate::MAX_CELLS;
use crate::diagnostic::Result;
use crate::yaml::{Node, Yaml};

/// Lets a range end on `last` although floating-point division falls just short of it.
const SLACK: f64 = 1e-9;

pub(crate) fn is_range(node: &Node) -> bool {
    node.get("first").or(node.get("last")).is_some()
}

pub(crate) fn count(node: &Node) -> Result<usize> {
    node.items().iter().map(|item| Ok(Range::parse(item)?.map_or(1, |range| range.count))).sum()
}

pub(crate) fn values(node: &Node) -> Result<Vec<Node>> {
    let mut values = Vec::new();
    for item in node.items() {
        match Range::parse(item)? {
            Some(range) => values.extend(
                (0..range.count).map(|index| Node { yaml: range.value(index), span: item.span }),
            ),
            None => values.push(item.clone()),
        }
    }
    Ok(values)
}

struct Range {
    first: f64,
    growth: Growth,
    count: usize,
    /// Such as the `%` of `5%`.
    unit: String,
    /// Then whole values stay floats: `max_features: 1.0` is not `max_features: 1`.
    has_floats: bool,
}

enum Growth {
    Step(f64),
    Factor(f64),
}

impl Range {
    fn parse(node: &Node) -> Result<Option<Self>> {
        if !is_range(node) {
            return Ok(None);
        }
        node.refuse_keys_but(&["first", "last", "step", "factor"], "a range")?;
        let end = |key| {
            node.get(key).ok_or_else(|| node.span.problem(format!("this range has no `{key}`")))
        };
        let (first, unit) = quantity(end("first")?)?;
        let in_unit = |node: &Node, expected: &str| match quantity(node)? {
            (number, unit) if unit == expected => Ok(number),
            _ => Err(node
                .span
                .problem(format!("`{node}` is in another unit than the range needs here"))),
        };
        let last = in_unit(end("last")?, &unit)?;
        let growth = match (node.get("step"), node.get("factor")) {
            (Some(_), Some(factor)) => {
                return Err(factor.span.problem("give `step` or `factor`, not both"));
            }
            (None, Some(factor)) => Growth::Factor(in_unit(factor, "")?),
            (Some(step), None) => Growth::Step(in_unit(step, &unit)?),
            (None, None) => {
                for (end, number) in [(end("first")?, first), (end("last")?, last)] {
                    if number.fract() != 0.0 || end.to_string().contains('.') {
                        return Err(end.span.problem(message!("`{end}` is a decimal, so the range needs a `step` or a `factor`"; "add one, such as `step: 0.1{unit}`")));
                    }
                }
                Growth::Step(1.0)
            }
        };
        let moves = match growth {
            Growth::Step(step) => Operator::Subtract.apply_exactly(last, first) / step,
            Growth::Factor(factor) if factor > 0.0 => (last / first).ln() / factor.ln(),
            Growth::Factor(_) => f64::NAN,
        };
        if !moves.is_finite() || moves < 0.0 {
            return Err(node.span.problem(message!("this range never gets from `first` to `last`"; "check them and `step` or `factor`")));
        }
        if moves >= MAX_CELLS as f64 {
            return Err(node.span.problem(format!(
                "this range has more values than the limit of {MAX_CELLS} cells"
            )));
        }
        let mut has_floats = false;
        node.walk(&mut |part| {
            has_floats |= matches!(part.yaml, Yaml::Float(..))
                || part.as_str().is_some_and(|text| text.contains('.'))
        });
        Ok(Some(Self { first, growth, count: (moves + SLACK) as usize + 1, unit, has_floats }))
    }

    fn value(&self, index: usize) -> Yaml {
        let number = match self.growth {
            Growth::Step(step) => {
                let way = Operator::Multiply.apply_exactly(step, index as f64);
                Operator::Add.apply_exactly(self.first, way)
            }
            Growth::Factor(factor) => match self.first * factor.powi(index as i32) {
                whole if whole.fract() == 0.0 => whole,
                // Each product has more digits than the one before, so twelve are kept.
                product => format!("{product:.11e}").parse().unwrap_or(product),
            },
        };
        match number {
            _ if !self.unit.is_empty() => Yaml::Text(format!("{number}{}", self.unit)),
            _ if !self.has_floats && number.fract() == 0.0 => Yaml::Int(number as i64, None),
            _ => Yaml::Float(number, format!("{number:?}")),
        }
    }
}

fn quantity(node: &Node) -> Result<(f64, String)> {
    let text = node.as_str().map_or_else(|| node.to_json().to_string(), str::to_owned);
    let digits = text.trim_end_matches(['%', 'n']);
    // Past this size a float cannot count in ones.
    let number =
        digits.trim().parse().ok().filter(|number: &f64| number.abs() < (1u64 << 53) as f64);
    let expected =
        || node.span.problem(format!("expected a number of at most 15 digits, found `{text}`"));
    Ok((number.ok_or_else(expected)?, text[digits.len()..].to_owned()))
}

#[cfg(test)]
mod tests {
    fn listed(text: &str) -> String {
        let values = crate::yaml::parse(text, 0, 0).and_then(|node| super::values(&node));
        values.map_or_else(
            |problem| problem.message.to_string(),
            |values| values.iter().map(|value| format!("{value} ")).collect(),
        )
    }

    #[test]
    fn ranges_include_both_ends_and_do_not_drift() {
        assert_eq!(listed("{first: 0, last: 3}"), "0 1 2 3 ");
        assert_eq!(
            listed("{first: -0.3, last: 0.3, step: 0.1}"),
            "-0.3 -0.2 -0.1 0.0 0.1 0.2 0.3 "
        );
        assert_eq!(listed("{first: 1, last: 1000, factor: 10}"), "1 10 100 1000 ");
        assert_eq!(listed("[1, {first: 5%, last: 20%, factor: 2}]"), "1 5% 10% 20% ");
        assert_eq!(listed("{first: '0.1', last: '0.5', step: '0.2'}"), "0.1 0.3 0.5 ");
        assert_eq!(listed("{first: 9, last: 2, step: -3}"), "9 6 3 ");
        assert_eq!(
            listed("{first: 1e7, last: 10000000.000002, step: 1e-6}"),
            "10000000.0 10000000.000001 10000000.000002 "
        );
        for stepless in
            ["{first: 0.0, last: 1.0}", "{first: 1e-3, last: 1}", "{first: 1%, last: 2.5%}"]
        {
            assert!(listed(stepless).contains("needs a `step`"), "{stepless}");
        }
        for endless in [
            "{first: 3, last: 1}",
            "{first: 0, last: 1, step: 0}",
            "{first: 0, last: 8, factor: 2}",
        ] {
            assert!(listed(endless).contains("never gets"), "{endless}");
        }
    }
}
