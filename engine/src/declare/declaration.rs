//! What a method takes and gives.

use crate::section::Section;
use crate::{Kind, Param, TABLE, Teller};

/// How a step's cells relate to those of the steps in its `from`.
#[derive(Clone)]
pub enum Inputs {
    /// A cell reads one cell of each input. A slot lists the kinds it accepts. The first
    /// `required` slots must be filled, and the last one takes any number if `open`.
    Paired { slots: Vec<&'static [&'static Kind]>, required: usize, open: bool },
    /// A cell reads all cells of one or more steps, or with `by`, all that agree in the sweep
    /// columns which that parameter names. Empty `kinds` accept any.
    Gathered { kinds: &'static [&'static Kind], by: Option<&'static str> },
}

impl Inputs {
    pub fn accept(&self, given: &[&'static Kind]) -> bool {
        match self {
            Self::Paired { slots, required, open } => {
                let slot = |position: usize| slots.get(position).or(slots.last().filter(|_| *open));
                let fits =
                    |(position, kind)| slot(position).is_some_and(|slot| slot.contains(kind));
                given.len() >= *required && given.iter().enumerate().all(fits)
            }
            Self::Gathered { kinds, .. } => {
                !given.is_empty()
                    && (kinds.is_empty() || given.iter().all(|kind| kinds.contains(kind)))
            }
        }
    }
}

impl std::fmt::Display for Inputs {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let either =
            |kinds: &[&Kind]| kinds.iter().map(|kind| kind.name).collect::<Vec<_>>().join(" or ");
        match self {
            Self::Paired { slots, .. } if slots.is_empty() => f.write_str("nothing"),
            Self::Paired { slots, required, open } => {
                let slot = |(position, kinds): (usize, &&[&Kind])| {
                    format!(
                        "{}{}",
                        if position < *required { "" } else { "optionally " },
                        either(kinds)
                    )
                };
                let listed: Vec<_> =
                    slots.iter().enumerate().map(slot).chain(open.then(|| "…".into())).collect();
                if let [only] = &listed[..] {
                    f.write_str(only)
                } else {
                    write!(f, "[{}]", listed.join(", "))
                }
            }
            Self::Gathered { kinds: [], .. } => f.write_str("all results of one or more steps"),
            Self::Gathered { kinds, .. } => {
                write!(f, "all cells of one or more steps that give {}", either(kinds))
            }
        }
    }
}

/// Everything that the study language, the keys and the manual need to know of a method.
#[derive(Clone)]
pub struct Declaration {
    pub stage: &'static str,
    pub about: &'static str,
    /// The value of `method` that selects it, and what it does.
    pub method: Option<(&'static str, &'static str)>,
    pub is_default: bool,
    /// Raised whenever the same parameters and inputs give other bytes.
    pub version: u32,
    pub inputs: Inputs,
    /// `None` for the kind of the first input.
    pub output: Option<&'static Kind>,
    pub parameters: Vec<Param>,
    pub columns: Vec<&'static str>,
    /// Describes result columns whose names depend on data or parameters.
    pub more_columns: Option<&'static str>,
    /// Its result is an observation: running it again gives other bytes.
    pub observes: bool,
    /// It asks for [`crate::Cell::descent`].
    pub reads_descent: Option<&'static [&'static Kind]>,
    /// It is a gather whose rows are those of its members, so [`crate::Descent`] follows these.
    pub passes_rows: bool,
    /// It asks for [`crate::Cell::lineage`], so the keys of all cells upstream enter its own.
    pub reads_lineage: bool,
    /// It depends on [`crate::Method::facts`].
    pub has_facts: bool,
    /// It takes about as long as reading its input, so `check` may run it.
    pub is_quick: bool,
    /// When [`crate::Cell::rehearsal`] says so, it makes up a result and starts no command.
    pub rehearses: bool,
    /// How its steps appear among the findings of the report.
    pub section: Option<&'static Section>,
    /// How its results are put in words.
    pub teller: Option<Teller>,
}

impl Declaration {
    /// Starts as version 1 of a stage without methods or inputs that gives a table.
    pub fn new(stage: &'static str, about: &'static str) -> Self {
        Self {
            stage,
            about,
            method: None,
            is_default: false,
            version: 1,
            inputs: Inputs::Paired { slots: Vec::new(), required: 0, open: false },
            output: Some(&TABLE),
            parameters: Vec::new(),
            columns: Vec::new(),
            more_columns: None,
            observes: false,
            reads_descent: None,
            passes_rows: false,
            reads_lineage: false,
            has_facts: false,
            is_quick: false,
            rehearses: false,
            section: None,
            teller: None,
        }
    }

    pub fn method(self, name: &'static str, about: &'static str) -> Self {
        Self { method: Some((name, about)), ..self }
    }

    /// Makes it the method of a step that names none.
    pub fn by_default(self) -> Self {
        Self { is_default: true, ..self }
    }

    pub fn version(self, version: u32) -> Self {
        Self { version, ..self }
    }

    /// Adds a required entry of `from`.
    pub fn input(self, kinds: &'static [&'static Kind]) -> Self {
        self.paired(|slots, required, _| {
            slots.push(kinds);
            *required = slots.len();
        })
    }

    pub fn optional_input(self, kinds: &'static [&'static Kind]) -> Self {
        self.paired(|slots, _, _| slots.push(kinds))
    }

    /// Allows any number of further inputs like the last.
    pub fn more_inputs(self) -> Self {
        self.paired(|_, _, open| *open = true)
    }

    fn paired(
        mut self,
        change: impl FnOnce(&mut Vec<&'static [&'static Kind]>, &mut usize, &mut bool),
    ) -> Self {
        let Inputs::Paired { slots, required, open } = &mut self.inputs else {
            panic!("a method either gathers or pairs its inputs");
        };
        change(slots, required, open);
        self
    }

    /// Reads all cells of its inputs at once. Empty `kinds` accept any.
    pub fn gathers(self, kinds: &'static [&'static Kind]) -> Self {
        Self { inputs: Inputs::Gathered { kinds, by: None }, ..self }
    }

    /// Has a cell for each combination of the sweep columns that `parameter` lists. It keeps those
    /// columns, so steps downstream pair up with it by them.
    pub fn gathers_by(self, kinds: &'static [&'static Kind], parameter: &'static str) -> Self {
        Self { inputs: Inputs::Gathered { kinds, by: Some(parameter) }, ..self }
    }

    pub fn output(self, kind: &'static Kind) -> Self {
        Self { output: Some(kind), ..self }
    }

    pub fn output_like_input(self) -> Self {
        Self { output: None, ..self }
    }

    /// Result columns that it can have. A study that names any other is refused before it runs,
    /// unless there are [`Self::more_columns`].
    pub fn columns(mut self, columns: &[&'static str]) -> Self {
        self.columns.extend(columns);
        self
    }

    pub fn more_columns(self, description: &'static str) -> Self {
        Self { more_columns: Some(description), ..self }
    }

    /// Its results are never collected unasked, nor compared with a recomputation.
    pub fn observes(self) -> Self {
        Self { observes: true, ..self }
    }

    pub fn passes_rows(self) -> Self {
        Self { passes_rows: true, ..self }
    }

    pub fn reads_lineage(self) -> Self {
        Self { reads_lineage: true, ..self }
    }

    pub fn with_facts(self) -> Self {
        Self { has_facts: true, ..self }
    }

    pub fn quick(self) -> Self {
        Self { is_quick: true, ..self }
    }

    pub fn rehearses(self) -> Self {
        Self { rehearses: true, ..self }
    }

    pub fn reported(self, section: &'static Section) -> Self {
        Self { section: Some(section), ..self }
    }

    pub fn told(self, teller: Teller) -> Self {
        Self { teller: Some(teller), ..self }
    }

    pub fn method_name(&self) -> Option<&'static str> {
        self.method.map(|(name, _)| name)
    }

    /// That of the method, or of the stage if it has no methods.
    pub fn name(&self) -> &'static str {
        self.method_name().unwrap_or(self.stage)
    }

    pub fn param(&self, name: &str) -> Option<&Param> {
        self.parameters.iter().find(|parameter| parameter.name == name)
    }

    pub fn is_gather(&self) -> bool {
        matches!(self.inputs, Inputs::Gathered { .. })
    }
}
