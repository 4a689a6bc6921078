//! SPLOT's Simple XML Feature Model: an indented tree and clauses, inside two XML elements.
//!
//! Real files are often not well-formed XML, so the two sections are found as text.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use knobwise_expr::{Expr, quote_name};

use super::{Outline, cardinality};
use crate::FeatureModel;
use crate::error::{Result, refuse};
use crate::model::binary;
use crate::option::unused_name;

pub const TREE: &str = "<feature_tree>";

#[derive(Clone, Copy)]
enum Item {
    Feature(usize),
    Group(usize),
}

pub fn read(text: &str) -> Result<FeatureModel> {
    let text = &without_comments(text);
    let mut model = FeatureModel::default();
    let mut outline = Outline(Vec::new());
    let mut groups: Vec<(usize, Vec<usize>, (usize, usize))> = Vec::new();
    let mut ids: HashMap<&str, usize> = HashMap::default();
    let mut taken = HashSet::default();
    for (number, line) in section(text, TREE)? {
        let (indent, outer) = outline.enter(line, number)?;
        let (kind, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
        let parent = match (kind, outer) {
            (":g", Some(Item::Feature(parent))) => {
                let bounds =
                    rest.rsplit_once('[').and_then(|(_, bounds)| Some(bounds.split_once(']')?.0));
                groups.push((
                    parent,
                    Vec::new(),
                    cardinality(bounds.unwrap_or(rest), ",", number)?,
                ));
                outline.0.push((indent, Item::Group(groups.len() - 1)));
                continue;
            }
            (":r", None) => None,
            (":m" | ":o" | ":", Some(Item::Feature(parent))) => Some(parent),
            (":m" | ":o" | ":", Some(Item::Group(group))) => {
                groups[group].1.push(model.nodes.len());
                Some(groups[group].0)
            }
            _ => {
                refuse!(
                    number => "`{kind}` is not supported here";
                    "write `:r` at the top, `:m`, `:o` or `:g` under a feature, and `:` under a group"
                )
            }
        };
        let (label, id) = match rest.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')) {
            Some((label, id)) => (label.trim(), Some(id.trim())),
            None => (rest.trim(), None),
        };
        // Labels may repeat, so a later feature goes by its id, if it has one.
        let wanted = id.filter(|_| label.is_empty() || taken.contains(label)).unwrap_or(label);
        let wanted = quick_xml::escape::unescape(wanted).unwrap_or(wanted.into());
        let name = unused_name(&wanted, |name| taken.contains(name));
        let node = model.add(binary(&name), parent, kind != ":o", number);
        taken.insert(name);
        if let Some(id) = id.filter(|id| ids.insert(id, node).is_some()) {
            refuse!(number => "there is already a feature with the id `{id}`"; "rename one");
        }
        outline.0.push((indent, Item::Feature(node)));
    }
    for (parent, members, (min, max)) in groups {
        model.group(Some(parent), members, min, max);
    }
    model.finish_tree()?;
    for (number, line) in section(text, "<constraints>")? {
        let clause = line.split_once(':').map_or(line, |(_, clause)| clause);
        let name = |id: &str| Expr::name(ids.get(id).map_or(id, |&node| model.name_of(node)));
        let words: Vec<&str> = clause.split_whitespace().collect();
        let literal = |words: &[&str]| {
            let text = words.join(" ");
            let id = text.trim_start_matches(['~', ' ']);
            let is_negated = text[..text.len() - id.len()].matches('~').count() % 2 == 1;
            if is_negated { !name(id) } else { name(id) }
        };
        // A label may hold brackets or the word `and`, so a plain clause is tried first.
        let plain = Expr::any(words.split(|word| word.eq_ignore_ascii_case("or")).map(literal));
        let is_plain = plain.names().iter().all(|&name| taken.contains(name));
        let formula = (!is_plain).then(|| formula(clause)).flatten();
        let expr = formula.map_or(plain, |formula| formula.substitute(|id| name(id)));
        model.constrain(expr, number);
    }
    Ok(model)
}

/// Ids joined by `~`, `and`, `or` and brackets.
fn formula(text: &str) -> Option<Expr> {
    let spaced = text.replace('(', " ( ").replace(')', " ) ").replace('~', " ~ ");
    let word = |word: &str| match word.to_ascii_lowercase().as_str() {
        operator @ ("(" | ")" | "~" | "and" | "or") => operator.to_owned(),
        _ => quote_name(word).into(),
    };
    Expr::parse(&spaced.split_whitespace().map(word).join(" ")).ok()
}

/// Line numbers stay as they are.
fn without_comments(mut text: &str) -> String {
    let mut kept = String::new();
    while let Some((before, rest)) = text.split_once("<!--")
        && let Some((comment, after)) = rest.split_once("-->")
    {
        kept.extend([before].into_iter().chain(comment.matches('\n')));
        text = after;
    }
    kept + text
}

/// The numbered lines with content between the tag `open` and its end tag.
fn section<'a>(text: &'a str, open: &str) -> Result<Vec<(usize, &'a str)>> {
    let Some((before, rest)) = text.split_once(open) else { return Ok(Vec::new()) };
    let first = before.split('\n').count();
    let close = open.replace('<', "</");
    let Some((body, _)) = rest.split_once(&close) else {
        refuse!(first => "`{open}` is never closed"; "end it with `{close}`");
    };
    Ok((first..).zip(body.lines()).filter(|(_, line)| !line.trim().is_empty()).collect())
}
