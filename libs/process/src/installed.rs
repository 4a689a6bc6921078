//! What a measurement depends on without naming it: the installed programs and the hardware.

use std::collections::HashMap;
use std::fs::{File, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::ProgramName;

/// The digests of programs. Each file is read once for as long as it stays the same.
pub struct Installed {
    /// Where commands run, and relative entries of `PATH` start.
    directory: PathBuf,
    digests: HashMap<[i64; 5], String>,
}

impl Installed {
    pub fn new(directory: &Path) -> Self {
        Self { directory: directory.to_owned(), digests: HashMap::new() }
    }

    /// `None` if there is no such program here.
    pub fn digest(&mut self, name: &ProgramName) -> Option<String> {
        let (path, file) = self.find(name)?;
        let stamp = [
            file.dev() as i64,
            file.ino() as i64,
            file.size() as i64,
            file.ctime(),
            file.ctime_nsec(),
        ];
        let digest = self.digests.entry(stamp).or_insert_with(|| {
            let read = File::open(path)
                .and_then(|file| Ok(blake3::Hasher::new().update_reader(file)?.finalize()));
            // A program may be executable and yet unreadable.
            read.map_or(format!("{} bytes of {}", file.size(), file.mtime()), |digest| {
                digest.to_string()
            })
        });
        Some(digest.clone())
    }

    fn find(&self, name: &ProgramName) -> Option<(PathBuf, Metadata)> {
        let file_at =
            |path: PathBuf| path.metadata().ok().filter(Metadata::is_file).map(|file| (path, file));
        let is_executable = |(_, file): &(PathBuf, Metadata)| file.mode() & 0o111 != 0;
        if name.word.starts_with('/') {
            return file_at(name.word.clone().into())
                .filter(|found| name.is_script || is_executable(found));
        }
        let search_path = name.search_path.clone().map(Into::into).or(std::env::var_os("PATH"))?;
        std::env::split_paths(&search_path)
            .filter_map(|folder| file_at(self.directory.join(folder).join(&name.word)))
            .find(is_executable)
    }
}

/// Such as `x86_64, AMD EPYC 7763, 8 cores, 31 GiB`. The cores are those that this process may use.
pub fn hardware() -> String {
    let listing = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let field = |name: &str| {
        let line = listing.lines().find(|line| line.starts_with(name))?;
        Some(line.split_once(':')?.1.trim())
    };
    let processor = field("model name").or(field("CPU part")).unwrap_or("unknown processor");
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    // SAFETY: the calls take no pointers.
    let bytes = unsafe {
        libc::sysconf(libc::_SC_PHYS_PAGES) as f64 * libc::sysconf(libc::_SC_PAGESIZE) as f64
    };
    let cores = knobwise_wording::counted(cores, "core");
    format!(
        "{}, {processor}, {cores}, {:.0} GiB",
        std::env::consts::ARCH,
        bytes / f64::from(1 << 30)
    )
}
