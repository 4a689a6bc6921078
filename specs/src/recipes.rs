//! From a point of a step's sweep to a method with checked parameters.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use knobwise_engine::{
    Argument, Arguments, InputFile, Kind, Param, Recipe, References, Registered, Registry, Type,
};
use knobwise_wording::{message, nearest, suggestion};

use crate::Study;
use crate::diagnostic::{Result, Span};
use crate::expand::Scope;
use crate::gathered::GatheredColumns;
use crate::step::{STEP_KEYS, Setting, StepSpec, slip_for};
use crate::template;
use crate::yaml::{Node, Yaml};

/// The methods of a step's stage that accept its inputs.
pub(crate) fn candidates(
    registry: &Registry,
    step: &StepSpec,
    inputs: &[&'static Kind],
) -> Result<Vec<Arc<Registered>>> {
    let stage = step.stage.name("the name of a stage")?;
    let methods = registry.methods_of(stage);
    if methods.is_empty() {
        let advice = suggestion(stage, registry.stage_names());
        return Err(step.stage.span.problem(message!("unknown stage `{stage}`").advise(advice)));
    }
    let fitting: Vec<_> =
        methods.iter().filter(|method| method.declaration.inputs.accept(inputs)).cloned().collect();
    if !fitting.is_empty() {
        return Ok(fitting);
    }
    if let Some(slip) = slip_for(&["from"], &step.fixed) {
        return Err(slip);
    }
    let mut accepted: Vec<_> =
        methods.iter().map(|method| method.declaration.inputs.to_string()).collect();
    accepted.sort();
    accepted.dedup();
    let given: Vec<_> = step
        .from
        .iter()
        .zip(inputs)
        .map(|(name, kind)| format!("`{name}` gives {}", kind.name))
        .collect();
    let given =
        if given.is_empty() { "this step has no `from`".to_owned() } else { given.join(" and ") };
    let span = step.from.first().map_or(step.span, |name| name.span);
    Err(span.problem(format!("`{stage}` reads from {}, but {given}", accepted.join(", or from "))))
}

/// Hashes each of a study's files once.
#[derive(Default)]
pub(crate) struct Files {
    hashed: HashMap<String, InputFile>,
    /// Those that sweeps take values from, and those values by file and column.
    pub swept: Vec<InputFile>,
    pub columns: HashMap<(String, String), Vec<String>>,
}

impl Files {
    pub fn get(&mut self, study: &Study, name: &str, span: Span) -> Result<InputFile> {
        if !self.hashed.contains_key(name) {
            let path = study.folder().join(study.relocated.get(name).map_or(name, String::as_str));
            let unreadable = |error| {
                span.problem(
                    message!("cannot read {}: {error}", path.display()).advise(path_advice(&path)),
                )
            };
            self.hashed.insert(name.to_owned(), InputFile::hash(name, &path).map_err(unreadable)?);
        }
        Ok(self.hashed[name].clone())
    }
}

/// The nearest spelling of the first part of `path` that does not exist.
fn path_advice(path: &Path) -> String {
    let nearest = || {
        let missing = path.ancestors().take_while(|part| !part.exists()).last()?;
        let siblings = missing.parent()?.read_dir().ok()?.flatten();
        let mut siblings: Vec<_> =
            siblings.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
        siblings.sort();
        Some(format!("did you mean `{}`?", nearest(missing.file_name()?.to_str()?, &siblings)?))
    };
    nearest().unwrap_or_else(|| "paths start from the study's folder".to_owned())
}

/// A value that a point gives to a key.
struct Given<'a> {
    key_span: Span,
    node: Cow<'a, Node>,
    identity: Identity,
}

/// Tells apart the values of one key, so that each is checked only once.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Identity {
    Default,
    Fixed,
    Swept(u32),
    Substituted(String),
}

/// An argument, and the step that it names.
type Checked = (Arc<Argument>, Option<String>);

pub(crate) struct RecipeMaker<'a> {
    pub study: &'a Study,
    pub step: &'a StepSpec,
    pub methods: &'a [Arc<Registered>],
    /// The step's sweep keys that some step uses as variables.
    pub variables: Vec<&'a str>,
    /// For a gather.
    pub gathered: Option<GatheredColumns>,
    pub files: &'a mut Files,
    pub checked: Memo,
}

#[derive(Default)]
pub(crate) struct Memo(HashMap<(usize, usize, Identity), Checked>);

impl<'a> RecipeMaker<'a> {
    /// The recipe at one point, and the step that its parameters name.
    pub fn make(&mut self, scope: &Scope) -> Result<(Recipe, Option<String>)> {
        let choice = self.choose_method(scope)?;
        let method = self.methods[choice].clone();
        self.refuse_unknown_keys(&method, scope)?;
        let (mut arguments, mut reference) =
            (Vec::with_capacity(method.declaration.parameters.len()), None);
        for (position, parameter) in method.declaration.parameters.iter().enumerate() {
            let is_variable = parameter.yields_to_variable
                && self.variables.contains(&parameter.name)
                && self.step.fixed.iter().all(|setting| setting.key != parameter.name);
            let given = if is_variable { None } else { self.given(parameter.name, scope)? };
            let key = (
                choice,
                position,
                given.as_ref().map_or(Identity::Default, |given| given.identity.clone()),
            );
            if !self.checked.0.contains_key(&key) {
                let checked = self.check(parameter, given.as_ref())?;
                self.checked.0.insert(key.clone(), checked);
            }
            let (argument, step) = &self.checked.0[&key];
            arguments.push(argument.clone());
            reference = reference.or_else(|| step.clone());
        }
        match Recipe::new(method, Arguments::new(arguments)) {
            Ok(recipe) => Ok((recipe, reference)),
            Err(refusal) => {
                let given =
                    refusal.parameter.map(|name| self.given(name, scope)).transpose()?.flatten();
                Err(given
                    .map_or(self.step.span, |given| given.key_span)
                    .problem(refusal.to_string()))
            }
        }
    }

    fn given<'s>(&self, key: &str, scope: &Scope<'s>) -> Result<Option<Given<'s>>>
    where
        'a: 's,
    {
        let swept = scope.own.iter().zip(scope.own_codes).find(|(column, _)| column.key == key);
        let swept = swept.and_then(|(column, &code)| Some((column.node(code)?, code)));
        let Some(Setting { span, value, .. }) =
            self.step.fixed.iter().find(|setting| setting.key == key)
        else {
            let pinned =
                self.study.pins.iter().find(|pin| pin.step == self.step.name && pin.key == key);
            let given = swept.map(|(node, code)| (node, Identity::Swept(code)));
            let given = given.or(pinned.map(|pin| (&pin.value, Identity::Fixed)));
            return Ok(given.map(|(node, identity)| Given {
                key_span: node.span,
                node: Cow::Borrowed(node),
                identity,
            }));
        };
        let uses = template::uses(value);
        // `size: $size%` makes the swept `size` a variable; any other pair contradicts itself.
        if swept.is_some() && !uses.iter().any(|used| used.name.rsplit('.').next() == Some(key)) {
            return Err(span.problem(
                message!("`{key}` is also in the step's sweep"; "remove it from one place"),
            ));
        }
        let mut is_plain = true;
        value.walk(&mut |node| is_plain &= !matches!(node.yaml, Yaml::Template(_)));
        if is_plain {
            return Ok(Some(Given {
                key_span: *span,
                node: Cow::Borrowed(value),
                identity: Identity::Fixed,
            }));
        }
        let mut declared = self.methods.iter().filter_map(|method| method.declaration.param(key));
        let node = match declared.any(|parameter| matches!(parameter.accepts, Type::Expression)) {
            true => scope.substitute_in_expression(value)?,
            false => scope.substitute(value)?,
        };
        let identity = Identity::Substituted(format!("{} {node}", node.to_json()));
        Ok(Some(Given { key_span: *span, node: Cow::Owned(node), identity }))
    }

    fn method_names(&self) -> impl Iterator<Item = &'static str> {
        self.methods.iter().filter_map(|method| method.declaration.method_name())
    }

    fn choose_method(&self, scope: &Scope) -> Result<usize> {
        let find = |wanted: &dyn Fn(&Registered) -> bool| {
            self.methods.iter().position(|method| wanted(method))
        };
        let stage = self.methods[0].declaration.stage;
        match self.given("method", scope)?.filter(|_| self.method_names().next().is_some()) {
            Some(Given { node, .. }) => {
                let name = node.name("one method (put several under `sweep`)")?;
                find(&|method| method.declaration.method_name() == Some(name)).ok_or_else(|| {
                    node.span.problem(
                        message!("`{stage}` has no method `{name}`")
                            .advise(suggestion(name, self.method_names())),
                    )
                })
            }
            None => {
                let is_default = |method: &Registered| {
                    method.declaration.is_default || method.declaration.method.is_none()
                };
                let is_given = |parameter: &Param| {
                    self.given(parameter.name, scope).is_ok_and(|given| given.is_some())
                };
                let is_complete = |method: &Registered| {
                    method
                        .declaration
                        .parameters
                        .iter()
                        .filter(|parameter| parameter.required)
                        .all(is_given)
                };
                // Of several defaults, such as those of `plot`, the first that lacks nothing.
                find(&|method| is_default(method) && is_complete(method))
                    .or_else(|| find(&is_default))
                    .ok_or_else(|| {
                        let keys = self.step.fixed.iter().chain(self.step.swept());
                        slip_for(&["method", "sweep"], keys).unwrap_or_else(|| {
                            let advice = suggestion("", self.method_names());
                            self.step
                                .span
                                .problem(message!("`{stage}` needs a `method`").advise(advice))
                        })
                    })
            }
        }
    }

    fn refuse_unknown_keys(&self, method: &Registered, scope: &Scope) -> Result<()> {
        let declaration = &method.declaration;
        let owners = |key: &'a str| {
            self.methods.iter().filter(move |other| other.declaration.param(key).is_some())
        };
        // So that one sweep over seeds can cover methods that draw no random numbers.
        let is_known = |key: &'a str| {
            declaration.param(key).is_some()
                || (key == "method" && self.method_names().next().is_some())
                || (key == "seed" && owners(key).next().is_some())
        };
        let is_set = |key: &str| {
            scope
                .own
                .iter()
                .zip(scope.own_codes)
                .any(|(column, &code)| code != 0 && column.key == key)
        };
        let fixed = self.step.fixed.iter().map(|setting| (setting, false));
        let swept = self
            .step
            .swept()
            .filter(|setting| is_set(&setting.key) && !self.variables.contains(&&*setting.key));
        let mut settings = fixed.chain(swept.map(|setting| (setting, true)));
        let Some((Setting { key, span, .. }, is_swept)) =
            settings.find(|(setting, _)| !is_known(&setting.key))
        else {
            return Ok(());
        };
        let subject = declaration.name();
        let names: Vec<_> = declaration
            .parameters
            .iter()
            .map(|parameter| parameter.name)
            .chain(declaration.method.map(|_| "method"))
            .collect();
        let owners: Vec<_> =
            owners(key).filter_map(|other| other.declaration.method_name()).collect();
        let cure = match nearest(key, STEP_KEYS.into_iter().chain(is_swept.then_some("when"))) {
            _ if !owners.is_empty() => Some(format!(
                "it belongs to `{}`, so put it in a grid of its own",
                owners.join("`, `")
            )),
            _ if key == "zip" => Some(
                "to vary keys together, give each combination a grid: `sweep: [{size: 10, seed: 0}, {size: 20, seed: 1}]`".to_owned(),
            ),
            _ if key == "exclude" => Some(
                "list the grids that you want: `sweep: [{method: random, size: [10, 20]}, {method: distance, size: 10}]`. \
                 `when: {data.system: x264}` limits a grid to some input cells".to_owned(),
            ),
            _ if key.starts_with("rep")
                && names.contains(&"seed")
                && nearest(key, &names).is_none() =>
            {
                Some("to repeat a step, give it `sweep: {seed: {first: 0, last: 9}}`".to_owned())
            }
            Some(near) if nearest(key, &names).is_none() => Some(format!("did you mean `{near}`?")),
            _ => suggestion(key, &names),
        };
        let unused = if is_swept { format!(", and no step uses `${key}`") } else { String::new() };
        Err(span.problem(message!("`{subject}` has no parameter `{key}`{unused}").advise(cure)))
    }

    fn check(&mut self, parameter: &Param, given: Option<&Given>) -> Result<Checked> {
        let span = given.map_or(self.step.span, |given| given.node.span);
        let value = given.map(|given| given.node.to_json_as(&parameter.accepts));
        let mut found = References::default();
        let mut argument = Argument::new(parameter, value.as_ref(), &mut found)
            .map_err(|problem| span.problem(problem))?;
        let span_of = |name: &str| {
            let items = given.map_or(&[][..], |given| given.node.items());
            items.iter().find(|item| item.as_str() == Some(name)).map_or(span, |item| item.span)
        };
        for name in &found.files {
            argument.files.push(self.files.get(self.study, name, span_of(name))?);
        }
        if let Some(gathered) = &self.gathered {
            let columns = found
                .columns_or_steps
                .iter()
                .filter(|name| !gathered.has_step(name))
                .chain(&found.columns);
            columns.into_iter().try_for_each(|name| gathered.check(name, span_of(name)))?;
        }
        Ok((Arc::new(argument), found.steps.pop()))
    }
}
