//! Files in which long computations keep their work. Each is replaced in one step and ends in a
//! checksum, so a run that is killed at any moment leaves the last whole one.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use crate::hash::mix;

/// Makes a folder if need be, and keeps other runs out of it until the file is dropped.
pub fn lock(folder: &Path) -> io::Result<File> {
    let lock = || {
        fs::create_dir_all(folder)?;
        let file = File::open(folder)?;
        match file.try_lock() {
            Ok(()) => Ok(file),
            Err(TryLockError::WouldBlock) => Err(io::Error::other("another run is using it")),
            Err(TryLockError::Error(error)) => Err(error),
        }
    };
    lock().map_err(|error| about(folder, error))
}

/// Replaces a file with `bytes` and their checksum.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace(path, &[bytes, &checksum(bytes)])
}

/// Replaces a file with these parts and nothing else.
pub fn replace(path: &Path, parts: &[&[u8]]) -> io::Result<()> {
    let draft = path.with_added_extension("partial");
    let replace = || {
        let mut file = File::create(&draft)?;
        parts.iter().try_for_each(|part| file.write_all(part))?;
        file.sync_all()?;
        fs::rename(&draft, path)
    };
    replace().map_err(|error| about(path, error))
}

/// What [`write`] was given, or `None` if there is no such file.
pub fn read(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        bytes => bytes.map_err(|error| about(path, error))?,
    };
    let length = match bytes.split_last_chunk() {
        Some((body, sum)) if checksum(body) == *sum => body.len(),
        _ => return Err(refusal(path, "it is damaged: remove it to do its work again")),
    };
    bytes.truncate(length);
    Ok(Some(bytes))
}

/// The error for a file that cannot be used.
pub fn refusal(path: &Path, cause: &str) -> io::Error {
    about(path, io::Error::new(ErrorKind::InvalidData, cause))
}

fn about(path: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

/// Each step is one to one, so a change within any one word always shows.
fn checksum(bytes: &[u8]) -> [u8; 8] {
    let (words, rest) = bytes.as_chunks();
    let words = words.iter().map(|word| u64::from_le_bytes(*word));
    let all = words.chain(rest.iter().map(|byte| u64::from(*byte)));
    all.fold(mix(!(bytes.len() as u64)), |sum, word| mix(sum ^ word)).to_le_bytes()
}
