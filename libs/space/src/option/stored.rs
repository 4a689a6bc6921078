//! How an option is stored. The order of fields and variants is the format of the cache.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{ConfigOption, Domain, OneHot};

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
}

impl Serialize for ConfigOption {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let domain = match (&self.domain, &self.spellings[..]) {
            (Domain::Binary, _) => StoredDomain::Binary,
            (Domain::Numeric(values), []) => StoredDomain::Numeric(values.into()),
            (Domain::Numeric(values), texts) => StoredDomain::Spelled(values.into(), texts.into()),
            (Domain::Categorical(labels), _) => StoredDomain::Categorical(labels.into()),
        };
        let (name, one_hot) = (Cow::from(&self.name), Cow::Borrowed(&self.one_hot));
        StoredOption { name, domain, off: self.off, one_hot }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for ConfigOption {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let StoredOption { name, domain, off, one_hot } = StoredOption::deserialize(deserializer)?;
        let (domain, spellings) = match domain {
            StoredDomain::Binary => (Domain::Binary, Vec::new()),
            StoredDomain::Numeric(values) => (Domain::Numeric(values.into()), Vec::new()),
            StoredDomain::Categorical(labels) => (Domain::Categorical(labels.into()), Vec::new()),
            StoredDomain::Spelled(values, texts) => (Domain::Numeric(values.into()), texts.into()),
        };
        Ok(Self { name: name.into(), domain, off, one_hot: one_hot.into_owned(), spellings })
    }
}
