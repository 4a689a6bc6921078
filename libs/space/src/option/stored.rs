//! How an option is stored. The order of fields and variants is the format of the cache.

use std::borrow::Cow;

use knobwise_expr::{Expr, ParseError};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{ConfigOption, Domain, OneHot, Range, When};

#[derive(Serialize, Deserialize)]
struct StoredOption<'a> {
    name: Cow<'a, str>,
    domain: StoredDomain<'a>,
    off: Option<u32>,
    one_hot: Cow<'a, Option<OneHot>>,
}

#[derive(Serialize, Deserialize)]
enum StoredDomain<'a> {
    Binary,
    Numeric(Cow<'a, [f64]>),
    Categorical(Cow<'a, [String]>),
    Spelled(Cow<'a, [f64]>, Cow<'a, [String]>),
    Range(Cow<'a, Range>),
    Log(Box<Self>),
    /// With the test, and whether the option is a switch.
    When(Box<Self>, String, bool),
}

impl Serialize for ConfigOption {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut domain = match (&self.domain, &self.spellings[..]) {
            (Domain::Binary, _) => StoredDomain::Binary,
            (Domain::Numeric(values), []) => StoredDomain::Numeric(values.into()),
            (Domain::Numeric(values), texts) => StoredDomain::Spelled(values.into(), texts.into()),
            (Domain::Categorical(labels), _) => StoredDomain::Categorical(labels.into()),
            (Domain::Range(range), _) => StoredDomain::Range(Cow::Borrowed(range)),
        };
        if self.log {
            domain = StoredDomain::Log(domain.into());
        }
        if let Some(When { test, is_switch }) = &self.when {
            domain = StoredDomain::When(domain.into(), test.to_string(), *is_switch);
        }
        let (name, one_hot) = (Cow::from(&self.name), Cow::Borrowed(&self.one_hot));
        StoredOption { name, domain, off: self.off, one_hot }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for ConfigOption {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let StoredOption { name, domain, off, one_hot } = StoredOption::deserialize(deserializer)?;
        let option = domain.into_option().map_err(serde::de::Error::custom)?;
        Ok(Self { name: name.into(), off, one_hot: one_hot.into_owned(), ..option })
    }
}

impl StoredDomain<'_> {
    fn into_option(self) -> Result<ConfigOption, ParseError> {
        let of = |domain| ConfigOption::new("", domain);
        Ok(match self {
            Self::Binary => of(Domain::Binary),
            Self::Numeric(values) => of(Domain::Numeric(values.into())),
            Self::Categorical(labels) => of(Domain::Categorical(labels.into())),
            Self::Spelled(values, texts) => {
                ConfigOption { spellings: texts.into(), ..of(Domain::Numeric(values.into())) }
            }
            Self::Range(range) => of(Domain::Range(range.into_owned())),
            Self::Log(inner) => ConfigOption { log: true, ..inner.into_option()? },
            Self::When(inner, test, is_switch) => {
                let when = Some(When { test: Expr::parse(&test)?, is_switch });
                ConfigOption { when, ..inner.into_option()? }
            }
        })
    }
}
