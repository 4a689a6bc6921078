//! Rows from any space, as rows of the one that is sampled.

use foldhash::HashMap;
use itertools::Itertools;
use knobwise_covering::NO_LEVEL;
use knobwise_wording::{Message, message};

use crate::error::{Result, refuse};
use crate::{ConfigOption, Configurations, Sampler, Space};

pub struct Given {
    /// Valid, over the sampled options. One that their source lacks has [`NO_LEVEL`].
    pub rows: Configurations,
    pub notes: Vec<Message>,
}

impl Sampler<'_> {
    pub(super) fn given(&self, sources: &[(&Space, &Configurations)]) -> Result<Given> {
        let rows = Configurations::new(self.projection.options.clone());
        let mut given = Given { rows, notes: Vec::new() };
        for (space, rows) in sources {
            self.adopt(space, rows, &mut given)?;
        }
        Ok(given)
    }

    fn adopt(&self, space: &Space, rows: &Configurations, given: &mut Given) -> Result<()> {
        let theirs = rows.options().iter().map(|&option| &space.options()[option as usize]);
        let theirs: HashMap<&str, _> =
            theirs.enumerate().map(|(column, option)| (&*option.name, (column, option))).collect();
        let name = |position: usize| &*self.projection.option(position).name;
        let (shared, lacking): (Vec<_>, Vec<_>) =
            self.positions().partition(|&position| theirs.contains_key(name(position)));
        if shared.is_empty() {
            refuse!(
                "the given rows set none of the sampled options, such as `{}`", name(0);
                "give the options the same names, with `rename` in `load`"
            );
        }
        given.notes.extend(lacking.first().map(|&first| {
            message!(
                "the given rows lack {} of the sampled options, such as `{}`, and cover no combination with those",
                lacking.len(), name(first)
            )
        }));

        let options = shared.iter().map(|&at| self.projection.options[at]).collect_vec();
        let (mut known, mut levels) = (Configurations::new(options), HashMap::default());
        let columns = shared.iter().map(|&at| (self.projection.option(at), theirs[name(at)]));
        let columns = columns.collect_vec();
        for row in rows.iter() {
            let level = |&(own, (column, other)): &(&ConfigOption, (usize, _))| {
                let found = levels.entry((column, row[column]));
                *found.or_insert_with(|| own.same_level(other, row[column]))
            };
            let row: Option<Vec<u32>> = columns.iter().map(level).collect();
            row.inspect(|row| known.push(row));
        }
        let valid = self.space().project(known.options()).valid_rows(&known)?;
        given.notes.extend((valid.len() < rows.len()).then(|| {
            message!(
                "{} of the {} given rows are no valid configuration here, and cover nothing",
                rows.len() - valid.len(),
                rows.len()
            )
        }));
        let mut whole = vec![NO_LEVEL; self.positions().len()];
        for row in valid {
            shared.iter().zip(known.row(row as usize)).for_each(|(&at, &level)| whole[at] = level);
            given.rows.push(&whole);
        }
        Ok(())
    }
}
