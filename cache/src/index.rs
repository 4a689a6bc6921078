//! Everything that the logs of a cache say, in memory.

use std::fs;
use std::io::ErrorKind;

use foldhash::HashSet;

use crate::layout::{BLOBS, Layout, OPEN_LOG, SEALED_LOG};
use crate::log::{self, Entry, Extent};
use crate::{Damage, Digest, Error, Key};

/// A rerun asks for keys in about the order of their writing, which this map keeps in memory.
type Map<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;

/// What a key led to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub output: Digest,
    /// Whether it cannot be computed again, as a measurement cannot.
    pub is_observation: bool,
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
    pub blobs: Map<Digest, Location>,
    pub records: Map<Key, Record>,
    /// Holds every output of a record that has no blob. It is nearly always empty.
    absent: HashSet<Digest>,
    /// Blobs that were reported as damaged. A backup may have been put in their place since.
    pub suspects: Vec<(Digest, Location)>,
    /// Records that a later one with another output has replaced.
    pub shadowed: Vec<(Key, Record)>,
    pub journal: Vec<Box<[u8]>>,
    /// Damage that no earlier run has reported.
    pub damage: Vec<Damage>,
    /// The packs whose log is missing or damaged, so that they may hold blobs which nothing lists.
    pub unlisted: Vec<String>,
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
            index.blobs.retain(|digest, at| {
                let place = (format!("{}.{BLOBS}", index.packs[at.pack]), at.extent.offset);
                if reported.contains(&place) {
                    index.absent.insert(*digest);
                    index.suspects.push((*digest, *at));
                }
                !reported.contains(&place)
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
            self.unlisted.push(name);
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
                self.insert_blob(digest, Location { pack, extent });
            }
            Entry::Record { key, output, is_observation, detail } => {
                self.insert_record(key, Record { output, is_observation, detail: detail.into() });
            }
            Entry::Journal(entry) => self.journal.push(entry.into()),
            Entry::Reported { file, offset } => drop(reported.insert((file.to_owned(), offset))),
            Entry::Seal => {}
        });
        self.unlisted.extend((!unsound.is_empty()).then(|| name.clone()));
        let unsound = unsound
            .into_iter()
            .map(|offset| damage(extension, offset, "entries are altered or cut short"));
        self.damage.extend(unsound);
        if cut_short {
            self.damage.push(damage(BLOBS, length, "the file is missing or cut short"));
        }
        Ok(())
    }

    pub fn insert_blob(&mut self, digest: Digest, location: Location) {
        self.absent.remove(&digest);
        self.blobs.insert(digest, location);
    }

    /// Says whether the blob was there.
    pub fn remove_blob(&mut self, digest: Digest) -> bool {
        self.absent.insert(digest);
        self.blobs.swap_remove(&digest).is_some()
    }

    pub fn has_blob_of(&self, record: &Record) -> bool {
        !self.absent.contains(&record.output)
    }

    pub fn insert_record(&mut self, key: Key, record: Record) {
        let output = record.output;
        let follows_its_blob = self.blobs.last().is_some_and(|(last, _)| *last == output);
        if !follows_its_blob && !self.blobs.contains_key(&output) {
            self.absent.insert(output);
        }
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
