//! What the file system says of a file without its being read.

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{fs, io};

use bstr::ByteSlice;
use jiff::SignedDuration;

/// How far a file's time may lag behind the clock.
pub const CLOCK_TICK: SignedDuration = SignedDuration::from_millis(20);
pub(crate) const LINK: u8 = 2;
const SECOND: i64 = 1_000_000_000;

/// Times are in nanoseconds since the epoch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stamp {
    pub size: u64,
    pub inode: u64,
    pub modified: i64,
    /// Unlike `modified`, no program can set it back.
    pub changed: i64,
}

pub(crate) struct Status {
    pub stamp: Stamp,
    /// `None` for anything but a file or a link.
    pub mode: Option<u8>,
}

pub(crate) fn nanoseconds(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as i64)
}

impl Stamp {
    /// Whether the file is as it was when a scan that began at `scanned` saw `earlier`. A second
    /// change within one tick of the clock leaves the stamp alone, so a young stamp proves nothing.
    pub(crate) fn vouches_for(self, earlier: Self, scanned: i64) -> bool {
        let tick = if self.changed % (SECOND / 100) == 0 { 2 * SECOND } else { SECOND / 50 };
        self == earlier && self.changed.saturating_add(tick) < scanned
    }

    /// For a link: a stamp that changes with it, and with the file that it leads to.
    pub(crate) fn leading_to(self, target: Self) -> Self {
        Self {
            size: target.size,
            inode: target.inode ^ self.inode.rotate_left(32),
            modified: target.modified.max(self.modified),
            changed: target.changed.max(self.changed),
        }
    }
}

#[cfg(unix)]
impl Stamp {
    /// The stamp of what `path` leads to.
    pub(crate) fn at(path: &Path) -> io::Result<Self> {
        fs::metadata(path).map(|metadata| Self::of(&metadata))
    }

    /// The stamp of a folder's entry itself, though it be a link.
    pub(crate) fn of_entry(entry: &fs::DirEntry) -> io::Result<Self> {
        entry.metadata().map(|metadata| Self::of(&metadata))
    }

    fn of(metadata: &fs::Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        Self {
            size: metadata.size(),
            inode: metadata.ino(),
            modified: joined(metadata.mtime(), metadata.mtime_nsec()),
            changed: joined(metadata.ctime(), metadata.ctime_nsec()),
        }
    }
}

#[cfg(windows)]
impl Stamp {
    /// The stamp of what `path` leads to.
    pub(crate) fn at(path: &Path) -> io::Result<Self> {
        Ok(Status::at(path, 0)?.stamp)
    }

    /// The stamp of a folder's entry itself, though it be a link.
    pub(crate) fn of_entry(entry: &fs::DirEntry) -> io::Result<Self> {
        Ok(Status::at(&entry.path(), Status::OF_LINK)?.stamp)
    }
}

#[cfg(windows)]
impl Status {
    /// `FILE_FLAG_BACKUP_SEMANTICS` and `FILE_FLAG_OPEN_REPARSE_POINT`.
    const OF_FOLDER_TOO: u32 = 0x0200_0000;
    const OF_LINK: u32 = 0x0020_0000;

    fn at(path: &Path, flags: u32) -> io::Result<Self> {
        use std::os::windows::fs::OpenOptionsExt;
        let mut options = fs::File::options();
        let file = options.access_mode(0).custom_flags(Self::OF_FOLDER_TOO | flags).open(path)?;
        let metadata = file.metadata()?;
        let modified = metadata.modified().map_or(0, nanoseconds);
        let (identity, changed) = match greenlatch_system::files::change_time(&file) {
            Some(changed) => (metadata.created().unwrap_or(UNIX_EPOCH), nanoseconds(changed)),
            // An edit may have kept the size and the time, so no two looks give the same stamp.
            None => (SystemTime::now(), modified),
        };
        let inode = nanoseconds(identity) as u64;
        let mode = if metadata.is_symlink() { Some(LINK) } else { metadata.is_file().then_some(0) };
        Ok(Self { stamp: Stamp { size: metadata.len(), inode, modified, changed }, mode })
    }
}

#[cfg(unix)]
fn joined(seconds: i64, nanoseconds: i64) -> i64 {
    seconds.saturating_mul(SECOND).saturating_add(nanoseconds)
}

/// An open folder. Asking from here spares the kernel a walk down the path for each file.
pub(crate) struct Directory {
    path: PathBuf,
    #[cfg(unix)]
    handle: fs::File,
}

impl Directory {
    pub fn path_of(&self, name: &[u8]) -> PathBuf {
        self.path.join(name.to_path_lossy())
    }
}

#[cfg(unix)]
impl Directory {
    pub fn open(path: &Path) -> io::Result<(Self, Stamp)> {
        use rustix::fs::{Mode, OFlags};
        let flags = OFlags::DIRECTORY | OFlags::CLOEXEC;
        let handle = fs::File::from(rustix::fs::open(path, flags, Mode::empty())?);
        let stamp = Stamp::of(&handle.metadata()?);
        Ok((Self { path: path.to_owned(), handle }, stamp))
    }

    #[allow(clippy::unnecessary_cast, reason = "the fields' types differ between platforms")]
    pub fn status(&self, name: &[u8]) -> Option<Status> {
        use rustix::fs::{AtFlags, FileType};
        let stat = rustix::fs::statat(&self.handle, name, AtFlags::SYMLINK_NOFOLLOW).ok()?;
        let stamp = Stamp {
            size: stat.st_size as u64,
            inode: stat.st_ino as u64,
            modified: joined(stat.st_mtime as i64, stat.st_mtime_nsec as i64),
            changed: joined(stat.st_ctime as i64, stat.st_ctime_nsec as i64),
        };
        let mode = match FileType::from_raw_mode(stat.st_mode) {
            FileType::RegularFile => Some(u8::from(stat.st_mode & 0o100 != 0)),
            FileType::Symlink => Some(LINK),
            _ => None,
        };
        Some(Status { stamp, mode })
    }

    pub fn open_file(&self, name: &[u8]) -> io::Result<fs::File> {
        use rustix::fs::{Mode, OFlags};
        let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
        Ok(rustix::fs::openat(&self.handle, name, flags, Mode::empty())?.into())
    }
}

#[cfg(windows)]
impl Directory {
    pub fn open(path: &Path) -> io::Result<(Self, Stamp)> {
        Ok((Self { path: path.to_owned() }, Stamp::at(path)?))
    }

    pub fn status(&self, name: &[u8]) -> Option<Status> {
        Status::at(&self.path_of(name), Status::OF_LINK).ok()
    }

    pub fn open_file(&self, name: &[u8]) -> io::Result<fs::File> {
        fs::File::open(self.path_of(name))
    }
}
