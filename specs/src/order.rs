//! Puts steps after the steps that they read.

use knobwise_wording as wording;

use crate::diagnostic::Result;
use crate::step::StepSpec;
use crate::yaml::Node;

pub(crate) fn position(steps: &[StepSpec], name: &Node) -> Result<usize> {
    let text = name.to_string();
    steps.iter().position(|step| step.name == text).ok_or_else(|| {
        let hint = wording::hint(&text, steps.iter().map(|step| &step.name));
        name.span.problem(format!("unknown step `{text}`{hint}"))
    })
}

/// Keeps the file's order where it can.
pub(crate) fn sorted(steps: Vec<StepSpec>) -> Result<Vec<StepSpec>> {
    let mut order = Vec::new();
    for step in 0..steps.len() {
        place(&steps, step, &mut Vec::new(), &mut order)?;
    }
    let mut steps: Vec<_> = steps.into_iter().map(Some).collect();
    Ok(order.into_iter().filter_map(|step| steps[step].take()).collect())
}

fn place(
    steps: &[StepSpec],
    step: usize,
    path: &mut Vec<usize>,
    order: &mut Vec<usize>,
) -> Result<()> {
    if order.contains(&step) {
        return Ok(());
    }
    path.push(step);
    for name in steps[step].from.iter().chain(&steps[step].references) {
        let input = position(steps, name)?;
        if let Some(start) = path.iter().position(|&earlier| earlier == input) {
            let circle: Vec<_> = path[start..]
                .iter()
                .chain([&input])
                .map(|&step| steps[step].name.as_str())
                .collect();
            return Err(name.span.problem(format!(
                "these steps read each other in a circle: {}",
                circle.join(" → ")
            )));
        }
        place(steps, input, path, order)?;
    }
    order.extend(path.pop());
    Ok(())
}
