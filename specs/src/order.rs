//! Puts steps after the steps that they read.

use itertools::Itertools;
use knobwise_wording::{message, suggestion};
use petgraph::graph::DiGraph;
use petgraph::visit::{Control, DfsEvent, depth_first_search};

use crate::diagnostic::Result;
use crate::step::StepSpec;
use crate::yaml::Node;

pub(crate) fn position(steps: &[StepSpec], name: &Node) -> Result<usize> {
    let text = name.to_string();
    steps.iter().position(|step| step.name == text).ok_or_else(|| {
        let advice = suggestion(&text, steps.iter().map(|step| &step.name));
        name.span.problem(message!("unknown step `{text}`").advise(advice))
    })
}

/// Keeps the file's order where it can.
pub(crate) fn sorted(steps: Vec<StepSpec>) -> Result<Vec<StepSpec>> {
    let mut reads = DiGraph::<&str, &Node>::new();
    let nodes = steps.iter().map(|step| reads.add_node(&step.name)).collect_vec();
    for (step, &reader) in steps.iter().zip(&nodes) {
        let names = step.from.iter().chain(&step.references).chain(&step.follows);
        let inputs = names.map(|name| Ok((nodes[position(&steps, name)?], name)));
        // petgraph follows the latest edge first.
        for (input, name) in inputs.collect::<Result<Vec<_>>>()?.into_iter().rev() {
            reads.add_edge(reader, input, name);
        }
    }
    let (mut path, mut order) = (Vec::new(), Vec::new());
    let search = depth_first_search(&reads, nodes, |event| {
        match event {
            DfsEvent::Discover(step, _) => path.push(step),
            DfsEvent::Finish(..) => order.extend(path.pop()),
            DfsEvent::BackEdge(reader, input) => return Control::Break((reader, input)),
            DfsEvent::TreeEdge(..) | DfsEvent::CrossForwardEdge(..) => {}
        }
        Control::Continue
    });
    if let Some((reader, input)) = search.break_value() {
        let circle = path.into_iter().skip_while(|&step| step != input).chain([input]);
        let circle = circle.map(|step| reads[step]).join(" → ");
        let name = reads[reads.find_edge(reader, input).expect("the search took this edge")];
        return Err(name
            .span
            .problem(format!("these steps read each other in a circle: {circle}")));
    }
    let mut steps: Vec<_> = steps.into_iter().map(Some).collect();
    Ok(order.into_iter().filter_map(|step| steps[step.index()].take()).collect())
}
