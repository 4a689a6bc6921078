//! A method's parameters as a Rust type. One declaration gives the type, the checks, the key, the
//! schema and the manual.

use std::ops::Deref;

use knobwise_expr::Expr;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::{Argument, Arguments, InputFile, Param};

/// Implemented by [`crate::parameters!`].
pub trait Parameters: Sized {
    fn declared() -> Group;

    /// An error is a fault of the declaration: a field cannot hold what it says that it takes.
    fn read(arguments: &Arguments) -> anyhow::Result<Self>;
}

impl Parameters for () {
    fn declared() -> Group {
        Group::default()
    }

    fn read(_: &Arguments) -> anyhow::Result<Self> {
        Ok(())
    }
}

/// Declares a struct of parameters. Each field has the name of its parameter, and is an `Option`
/// if that has no default. A field that is itself such a struct adds all of its parameters.
///
/// ```
/// use knobwise_engine::{Condition, Param, Parameters, Type, parameters};
///
/// parameters! {
///     struct Draw {
///         rows: usize = Type::integer(1).about("How many rows to draw.").default(10),
///         r#where: Option<Condition> = Type::Expression.about("What they must satisfy."),
///         seed: u64 = Param::seed(),
///     }
/// }
/// assert_eq!(Draw::declared().0[1].name, "where");
/// ```
#[macro_export]
macro_rules! parameters {
    ($(
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $($field_visibility:vis $field:ident: $type:ty = $declaration:expr),* $(,)?
        }
    )*) => {$(
        $(#[$attribute])*
        $visibility struct $name {
            $($field_visibility $field: $type),*
        }

        impl $crate::Parameters for $name {
            fn declared() -> $crate::Group {
                $crate::Group(
                    [$($crate::Declare::named($declaration, const { $crate::name_of(stringify!($field)) })),*].concat()
                )
            }

            fn read(arguments: &$crate::Arguments) -> $crate::anyhow::Result<Self> {
                Ok(Self {
                    $($field: $crate::Field::of(arguments, const { $crate::name_of(stringify!($field)) })?),*
                })
            }
        }

        impl $crate::Field for $name {
            fn of(arguments: &$crate::Arguments, _: &str) -> $crate::anyhow::Result<Self> {
                $crate::Parameters::read(arguments)
            }
        }
    )*};
}

/// Declares an enum of the words that a parameter accepts, with `TYPE` for its declaration.
///
/// ```
/// knobwise_engine::choice! {
///     enum Better { Lower = "lower", Higher = "higher" }
/// }
/// assert_eq!(Better::TYPE.choices(), ["lower", Better::Higher.word()]);
/// ```
#[macro_export]
macro_rules! choice {
    ($(
        $(#[$attribute:meta])*
        $visibility:vis enum $name:ident { $($(#[$about:meta])* $variant:ident = $word:literal),* $(,)? }
    )*) => {$(
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
        $visibility enum $name {
            $($(#[$about])* #[serde(rename = $word)] $variant),*
        }

        impl $name {
            $visibility const TYPE: $crate::Type = $crate::Type::Choice(&[$($word),*]);

            #[allow(dead_code)]
            $visibility fn word(self) -> &'static str {
                [$($word),*][self as usize]
            }
        }
    )*};
}

/// Without the `r#` that lets a field be named `where`.
#[doc(hidden)]
pub const fn name_of(field: &str) -> &str {
    if let [b'r', b'#', ..] = field.as_bytes() { field.split_at(2).1 } else { field }
}

/// Declared parameters, in the order of the manual.
#[derive(Clone, Default)]
pub struct Group(pub Vec<Param>);

impl Group {
    /// Changes one of them for one method, such as by giving it another default.
    pub fn with(self, name: &str, change: impl Fn(Param) -> Param) -> Self {
        let changed =
            |parameter: Param| if parameter.name == name { change(parameter) } else { parameter };
        Self(self.0.into_iter().map(changed).collect())
    }
}

/// What stands after a field's `=`: one parameter, or a [`Group`] of them.
pub trait Declare {
    fn named(self, field: &'static str) -> Vec<Param>;
}

impl Declare for Param {
    fn named(self, name: &'static str) -> Vec<Param> {
        vec![Self { name, ..self }]
    }
}

impl Declare for Group {
    fn named(self, _: &'static str) -> Vec<Param> {
        self.0
    }
}

/// The type of a field: anything that deserializes from a parameter's normal form, [`Files`],
/// a whole [`Argument`], or further [`Parameters`].
pub trait Field: Sized {
    fn of(arguments: &Arguments, name: &str) -> anyhow::Result<Self>;
}

impl<T: DeserializeOwned> Field for T {
    fn of(arguments: &Arguments, name: &str) -> anyhow::Result<Self> {
        let value = arguments.find(name).map_or(&Value::Null, |argument| &argument.value);
        T::deserialize(value).map_err(|error| anyhow::anyhow!("the parameter `{name}`: {error}"))
    }
}

impl Field for Argument {
    fn of(arguments: &Arguments, name: &str) -> anyhow::Result<Self> {
        arguments.find(name).cloned().ok_or_else(|| anyhow::anyhow!("`{name}` is not declared"))
    }
}

/// The files that a parameter names, in the order of its normal form.
#[derive(Clone, Debug)]
pub struct Files(pub Vec<InputFile>);

impl Field for Files {
    fn of(arguments: &Arguments, name: &str) -> anyhow::Result<Self> {
        Argument::of(arguments, name).map(|argument| Self(argument.files))
    }
}

impl Deref for Files {
    type Target = [InputFile];

    fn deref(&self) -> &[InputFile] {
        &self.0
    }
}

/// The value of a [`crate::Type::Expression`].
#[derive(Clone, Debug)]
pub struct Condition(pub Expr);

impl<'de> Deserialize<'de> for Condition {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        Expr::parse(&String::deserialize(source)?).map(Self).map_err(serde::de::Error::custom)
    }
}

impl Deref for Condition {
    type Target = Expr;

    fn deref(&self) -> &Expr {
        &self.0
    }
}
