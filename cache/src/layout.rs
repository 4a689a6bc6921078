//! Where a cache keeps its files.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use crate::Error;

/// The version of everything that a cache stores.
pub const FORMAT: u32 = 1;

/// How long a collection waits for other processes to leave the cache.
const PATIENCE: Duration = Duration::from_secs(5);

pub(crate) const BLOBS: &str = "blobs";
pub(crate) const OPEN_LOG: &str = "open";
pub(crate) const SEALED_LOG: &str = "index";
/// A log that a collection has taken out of use. Nothing reads or removes it.
pub(crate) const DAMAGED_LOG: &str = "damaged";

#[derive(Clone)]
pub(crate) struct Layout {
    pub root: PathBuf,
}

impl Layout {
    /// Refuses a folder that a later release has written to.
    pub fn at(root: &Path) -> Result<Self, Error> {
        let formats = names_in(root)?;
        let formats = formats.iter().filter_map(|name| name.strip_prefix("format-")?.parse().ok());
        match formats.max() {
            Some(format) if format > FORMAT => {
                Err(Error::NewerFormat { path: root.into(), format })
            }
            _ => Ok(Self { root: root.into() }),
        }
    }

    fn versioned(&self) -> PathBuf {
        self.root.join(format!("format-{FORMAT}"))
    }

    pub fn packs(&self) -> PathBuf {
        self.versioned().join("packs")
    }

    pub fn file(&self, pack: &str, extension: &str) -> PathBuf {
        self.packs().join(format!("{pack}.{extension}"))
    }

    pub fn create(&self) -> Result<(), Error> {
        fs::create_dir_all(self.packs()).map_err(Error::writing(&self.root))
    }

    /// The packs, oldest first. Files of any other name are not ours and are never touched.
    pub fn pack_names(&self) -> Result<BTreeSet<String>, Error> {
        let pack_of = |name: &String| {
            let (pack, extension) = name.split_once('.')?;
            let (time, tag) = pack.split_once('-')?;
            let is_hex =
                |part: &str| part.len() == 16 && part.bytes().all(|b| b.is_ascii_hexdigit());
            let is_ours = [BLOBS, OPEN_LOG, SEALED_LOG].contains(&extension);
            (is_ours && is_hex(time) && is_hex(tag)).then(|| pack.to_owned())
        };
        Ok(names_in(&self.packs())?.iter().filter_map(pack_of).collect())
    }

    /// Waits for a collection to end, and keeps the next from starting. The system releases the
    /// lock when its process dies. Where locks do not work, no collection can start either.
    pub fn lock_shared(&self) -> Option<File> {
        let file = self.lock_file().or_else(|_| File::open(self.versioned().join("lock"))).ok()?;
        file.lock_shared().ok().map(|()| file)
    }

    pub fn lock_exclusive(&self) -> Result<File, Error> {
        let file = self.lock_file().map_err(Error::writing(&self.root))?;
        let start = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::Error(error)) => return Err(Error::writing(&self.root)(error)),
                Err(TryLockError::WouldBlock) if start.elapsed() > PATIENCE => {
                    return Err(Error::Busy(self.root.clone()));
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(20)),
            }
        }
    }

    fn lock_file(&self) -> io::Result<File> {
        let path = self.versioned().join("lock");
        File::options().read(true).write(true).create(true).truncate(false).open(path)
    }
}

/// A name that no other process picks, and that sorts after `latest` whatever the clock says.
pub(crate) fn new_pack_name(latest: Option<&str>) -> String {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_nanos() as u64);
    let latest = latest.and_then(|name| u64::from_str_radix(name.get(..16)?, 16).ok());
    let time = now.max(latest.map_or(0, |time| time.saturating_add(1)));
    format!("{time:016x}-{:016x}", RandomState::new().hash_one(std::process::id()))
}

fn names_in(folder: &Path) -> Result<Vec<String>, Error> {
    match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        entries => entries
            .and_then(|entries| {
                entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
            })
            .map_err(Error::reading(folder)),
    }
}
