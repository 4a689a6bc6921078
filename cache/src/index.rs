//! Everything that the logs of a cache say, in memory.

use std::fs;
use std::io::ErrorKind;

use foldhash::{HashMap, HashSet};

use crate::layout::{BLOBS, Layout, OPEN_LOG, SEALED_LOG};
use crate::log::{self, Entry, Extent};
use crate::{Damage, Digest, Error, Key};

/// What a key led to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub output: Digest,
    /// Whether it cannot be computed again, as a measurement cannot.
    pub precious: bool,
    /// The caller's notes on how it came about.
    pub detail: Box<[u8]>,
}

#[derive(Clone, Copy)]
pub(crate) struct Location {
    pub pack: usize,
    pub extent: Extent,
}

/// Where packs disagree, the latest wins, so every reader makes the same choice.
#[derive(Default)]
pub(crate) struct Index {
    pub packs: Vec<String>,
    pub blobs: HashMap<Digest, Location>,
    pub records: HashMap<Key, Record>,
    /// Records that a later one with another output has replaced.
    pub shadowed: Vec<(Key, Record)>,
    pub journal: Vec<Box<[u8]>>,
    /// Damage that no earlier run has reported.
    pub damage: Vec<Damage>,
}

impl Index {
    pub fn load(layout: &Layout) -> Result<Self, Error> {
        let mut index = Self::default();
        let mut reported = HashSet::default();
        for pack in layout.pack_names()? {
            index.load_pack(layout, pack, &mut reported)?;
        }
        if !reported.is_empty() {
            index.damage.retain(|damage| !reported.contains(&(damage.file.clone(), damage.offset)));
            index.blobs.retain(|_, at| {
                !reported.contains(&(format!("{}.{BLOBS}", index.packs[at.pack]), at.extent.offset))
            });
        }
        Ok(index)
    }

    fn load_pack(
        &mut self,
        layout: &Layout,
        name: String,
        reported: &mut HashSet<(String, u64)>,
    ) -> Result<(), Error> {
        let damage = |extension, offset, problem| Damage {
            file: format!("{name}.{extension}"),
            offset,
            problem,
        };
        let pack = self.packs.len();
        self.packs.push(name.clone());
        let Some((extension, bytes)) = read_log(layout, &name)? else {
            self.damage.push(damage(SEALED_LOG, 0, "the file is missing"));
            return Ok(());
        };
        // Read after the log: a running writer appends blobs before the entries that name them.
        let length = fs::metadata(layout.file(&name, BLOBS)).map_or(0, |file| file.len());
        let mut cut_short = false;
        let unsound = log::read(&bytes, extension == SEALED_LOG, |entry| match entry {
            Entry::Blob(_, extent) if extent.offset.saturating_add(extent.stored) > length => {
                cut_short = true
            }
            Entry::Blob(digest, extent) => {
                self.blobs.insert(digest, Location { pack, extent });
            }
            Entry::Record { key, output, precious, detail } => {
                self.insert_record(key, Record { output, precious, detail: detail.into() });
            }
            Entry::Journal(entry) => self.journal.push(entry.into()),
            Entry::Reported { file, offset } => drop(reported.insert((file.to_owned(), offset))),
            Entry::Seal => {}
        });
        let unsound = unsound
            .into_iter()
            .map(|offset| damage(extension, offset, "entries are altered or cut short"));
        self.damage.extend(unsound);
        if cut_short {
            self.damage.push(damage(BLOBS, length, "the file is missing or cut short"));
        }
        Ok(())
    }

    pub fn insert_record(&mut self, key: Key, record: Record) {
        let output = record.output;
        if let Some(earlier) =
            self.records.insert(key, record).filter(|earlier| earlier.output != output)
        {
            self.shadowed.push((key, earlier));
        }
    }
}

fn read_log(layout: &Layout, pack: &str) -> Result<Option<(&'static str, Vec<u8>)>, Error> {
    // The writer may seal, and so rename, its log between the first two attempts.
    for extension in [SEALED_LOG, OPEN_LOG, SEALED_LOG] {
        let path = layout.file(pack, extension);
        match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            bytes => return Ok(Some((extension, bytes.map_err(Error::reading(&path))?))),
        }
    }
    Ok(None)
}
