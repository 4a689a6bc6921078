//! The points of a step's own sweep, and what its variables stand for at each.

use itertools::Itertools;
use knobwise_wording::{message, suggestion};

use crate::columns::KeyColumn;
use crate::diagnostic::{Problem, Result, Span};
use crate::step::{Grid, Setting, StepSpec};
use crate::template::{self, Constants};
use crate::yaml::Node;
use crate::{MAX_CELLS, each, range};

type IndexSet<T> = indexmap::IndexSet<T, foldhash::fast::RandomState>;

/// The variables that a step can use at one row of its inputs.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub constants: &'a Constants,
    pub upstream: &'a [&'a KeyColumn],
    pub upstream_codes: &'a [u32],
    /// Empty while the step's own sweep is being expanded, but for the names of files.
    pub own: &'a [KeyColumn],
    pub own_codes: &'a [u32],
}

impl<'a> Scope<'a> {
    pub fn substitute(&self, node: &Node) -> Result<Node> {
        template::substitute(node, &|name, span| self.value_of(name, span))
    }

    pub fn substitute_in_expression(&self, node: &Node) -> Result<Node> {
        template::substitute_in_expression(node, &|name, span| self.value_of(name, span))
    }

    fn value_of(&self, name: &str, span: Span) -> Result<&'a Node> {
        let own = self.own.iter().zip(self.own_codes).find(|(column, _)| column.is_called(name));
        if let Some(value) = own.and_then(|(column, &code)| column.node(code)) {
            return Ok(value);
        }
        let upstream = upstream_position(self.upstream, name, span)?;
        let value = upstream
            .and_then(|position| self.upstream[position].node(self.upstream_codes[position]));
        value.or(self.constants.get(name)).ok_or_else(|| {
            if own.is_some() || upstream.is_some() {
                return span.problem(message!("`${name}` has no value in some cells"; "set it in every grid, or as a param"));
            }
            let columns = self.own.iter().chain(self.upstream.iter().copied());
            let known =
                columns.map(|column| if name.contains('.') { &column.name } else { &column.key });
            template::unknown(name, span, known.map(String::as_str).chain(self.constants.names()))
        })
    }
}

fn upstream_position(upstream: &[&KeyColumn], name: &str, span: Span) -> Result<Option<usize>> {
    match (0..upstream.len())
        .filter(|&position| upstream[position].is_called(name))
        .collect::<Vec<_>>()[..]
    {
        [] => Ok(None),
        [position] => Ok(Some(position)),
        [one, other, ..] => {
            let (one, other) = (&upstream[one].name, &upstream[other].name);
            Err(span
                .problem(message!("`{name}` is ambiguous"; "write `${{{one}}}` or `${{{other}}}`")))
        }
    }
}

/// The column upstream that a key of `when`, or the like, names.
pub(crate) fn named_column(upstream: &[&KeyColumn], name: &str, span: Span) -> Result<usize> {
    upstream_position(upstream, name, span)?.ok_or_else(|| {
        let advice = suggestion(name, upstream.iter().map(|column| &column.name));
        span.problem(message!("no step upstream sweeps `{name}`").advise(advice))
    })
}

fn applies(grid: &Grid, scope: &Scope) -> Result<bool> {
    let mut applies = true;
    for condition in &grid.when {
        let position = named_column(scope.upstream, &condition.key, condition.span)?;
        let wanted = range::values(&scope.substitute(&condition.value)?)?;
        let actual = Some(scope.upstream_codes[position]);
        applies &= wanted.iter().any(|value| scope.upstream[position].code_of(value) == actual);
    }
    Ok(applies)
}

pub(crate) fn too_many_cells(step: &StepSpec) -> Problem {
    let name = &step.name;
    step.span.problem(message!("with step `{name}` the study passes the limit of {MAX_CELLS} cells"; "make its sweeps smaller"))
}

/// Each point as a code for each of `own`. A point that several grids hold counts once.
pub(crate) fn points(
    step: &StepSpec,
    scope: &Scope,
    own: &mut [KeyColumn],
    limit: usize,
    reader: &mut each::Reader,
) -> Result<Vec<Vec<u32>>> {
    let mut points = Vec::new();
    for grid in &step.grids {
        if !applies(grid, scope)? {
            continue;
        }
        // A file's name may hold the grid's other keys, so they come first.
        let is_read = |setting: &Setting| each::is_in(&setting.value, scope.constants);
        let settings = grid.keys.iter().map(|setting| (setting, is_read(setting)));
        let settings = settings.sorted_by_key(|(it, is_read)| (it.key == "seed", *is_read));
        let mut product = vec![vec![0; own.len()]];
        for (setting, is_read) in settings {
            let position = own
                .iter()
                .position(|column| column.key == setting.key)
                .expect("every key has a column");
            let mut longer = Vec::new();
            for alike in product.chunks(if is_read { 1 } else { product.len() }) {
                let list = match is_read {
                    true => {
                        let scope = Scope { own, own_codes: &alike[0], ..*scope };
                        reader.resolve(&scope.substitute(&setting.value)?)?
                    }
                    false => scope.substitute(&setting.value)?,
                };
                let count = range::count(&list)?;
                if count == 0 {
                    let none = message!("`{}` has no values", setting.key; "give at least one");
                    return Err(setting.value.span.problem(none));
                }
                if count.saturating_mul(alike.len()).saturating_add(points.len() + longer.len())
                    > limit
                {
                    return Err(too_many_cells(step));
                }
                let codes = range::values(&list)?.into_iter().map(|it| own[position].intern(it));
                let codes: IndexSet<_> = codes.collect();
                for (point, &code) in alike.iter().cartesian_product(&codes) {
                    let mut point = point.clone();
                    point[position] = code;
                    longer.push(point);
                }
            }
            product = longer;
        }
        points.append(&mut product);
    }
    if step.grids.len() > 1 {
        points = Vec::from_iter(IndexSet::from_iter(points));
    }
    Ok(points)
}
