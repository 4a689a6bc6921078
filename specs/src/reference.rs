//! The reference of stages and methods, from their declarations. It is Markdown that also reads
//! well in a terminal.

use knobwise_engine::{Declaration, Param, Registry, Type};
use serde_json::Value;

pub fn of_all(registry: &Registry) -> String {
    let stages = registry.stage_names();
    let links: Vec<_> = stages.iter().map(|stage| format!("[{stage}](#{stage})")).collect();
    let pages: String = stages
        .iter()
        .filter_map(|stage| of_stage(registry, stage))
        .map(|page| format!("\n{page}"))
        .collect();
    format!(
        "# Stages and methods\n\nThis page is the output of `knobwise help stages`; `knobwise help STAGE` prints one part.\n\n{}\n{pages}",
        links.join(" · ")
    )
}

pub fn of_stage(registry: &Registry, stage: &str) -> Option<String> {
    let methods = registry.methods_of(stage);
    let declarations: Vec<_> = methods.iter().map(|method| &method.declaration).collect();
    let (first, others) = declarations.split_first()?;
    let is_shared = |fact: &Fact| others.iter().all(|other| facts(other).contains(fact));
    let shared: Vec<_> = facts(first).into_iter().filter(is_shared).collect();
    let mut told = Vec::new();
    let is_about_shared = others.iter().all(|other| other.about == first.about);
    let is_only_nameless =
        declarations.iter().filter(|declaration| declaration.method.is_none()).count() == 1;
    let mut page = format!("## {stage}\n");
    paragraph(&mut page, if is_about_shared { first.about } else { "" });
    paragraph(&mut page, &list(shared.clone(), &mut told));
    for declaration in
        declarations.iter().filter(|declaration| !others.is_empty() || declaration.method.is_some())
    {
        let (title, about) = match declaration.method {
            Some((name, about)) => (
                format!(
                    "{stage}: {name}{}",
                    if declaration.is_default { " (default)" } else { "" }
                ),
                about,
            ),
            None => (
                if is_only_nameless {
                    format!("{stage}, without `method`")
                } else {
                    format!("{stage} from {}", declaration.inputs)
                },
                if is_about_shared { "" } else { declaration.about },
            ),
        };
        paragraph(&mut page, &format!("### {title}"));
        paragraph(&mut page, about);
        let own = facts(declaration).into_iter().filter(|fact| !shared.contains(fact)).collect();
        paragraph(&mut page, &list(own, &mut told));
    }
    Some(page)
}

fn paragraph(page: &mut String, text: &str) {
    if !text.is_empty() {
        *page += &format!("\n{text}\n");
    }
}

/// A list item, and how to refer back to it.
#[derive(Clone, PartialEq)]
struct Fact {
    name: String,
    text: String,
}

/// Spells out only the facts that have not been `told` yet.
fn list(facts: Vec<Fact>, told: &mut Vec<Fact>) -> String {
    let (old, new): (Vec<_>, Vec<_>) = facts.into_iter().partition(|fact| told.contains(fact));
    // Of two facts with one name, "above" means the nearer.
    told.retain(|earlier| new.iter().all(|fact| fact.name != earlier.name));
    told.extend(new.iter().cloned());
    let names: Vec<_> = old.into_iter().map(|fact| fact.name).collect();
    let repeated = (!names.is_empty()).then(|| format!("- As above: {}.", names.join(", ")));
    new.into_iter().map(|fact| fact.text).chain(repeated).collect::<Vec<_>>().join("\n")
}

fn facts(declaration: &Declaration) -> Vec<Fact> {
    let kind = declaration.output.map_or("the same kind as its input", |kind| kind.name);
    let columns = declaration
        .columns
        .iter()
        .map(|name| format!("`{name}`"))
        .chain(declaration.more_columns.map(str::to_owned));
    let columns = columns.collect::<Vec<_>>().join(", ");
    let result = format!(
        "- Gives {kind}{}{}.",
        if columns.is_empty() { "" } else { ", with the columns: " },
        columns.trim_end_matches('.')
    );
    let parameters = declaration
        .parameters
        .iter()
        .map(|parameter| (format!("`{}`", parameter.name), item(parameter, 0)));
    let ends = [
        ("input".to_owned(), format!("- Reads {}.", declaration.inputs)),
        ("result".to_owned(), result),
    ];
    ends.into_iter().chain(parameters).map(|(name, text)| Fact { name, text }).collect()
}

fn item(parameter: &Param, depth: usize) -> String {
    let default = match &parameter.default {
        _ if parameter.required => "; required".to_owned(),
        _ if parameter.is_local => "; the default depends on the machine".to_owned(),
        Value::Null => String::new(),
        Value::String(text) => format!("; default `{text}`"),
        other => format!("; default `{other}`"),
    };
    // A mapping of mappings, such as a tuning grid, is better explained by its own sentence.
    let mut nested = fields(&parameter.accepts);
    if nested.iter().any(|field| !fields(&field.accepts).is_empty()) {
        nested.clear();
    }
    let fields: String =
        nested.into_iter().map(|field| format!("\n{}", item(field, depth + 1))).collect();
    format!(
        "{}- `{}` ({}{default}): {}{fields}",
        "  ".repeat(depth),
        parameter.name,
        parameter.accepts,
        parameter.about
    )
}

fn fields(accepts: &Type) -> Vec<&Param> {
    match accepts {
        Type::Fields(fields) => fields.iter().collect(),
        Type::List(inner) | Type::Map(inner) => fields(inner),
        Type::Either(types) => types.iter().flat_map(fields).collect(),
        _ => Vec::new(),
    }
}
