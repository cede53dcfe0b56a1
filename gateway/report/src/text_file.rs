//! Reads a user's text, a line at a time and within limits. What comes out is UTF-8 with LF.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use bytesize::ByteSize;
use chardetng::EncodingDetector;
use encoding_rs_io::DecodeReaderBytesBuilder;

/// How much of a text its encoding is told by.
const SAMPLE_BYTES: usize = 1 << 20;

/// What is wrong with a file, and where.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct InputError(pub String);

/// What was read, or why it could not be.
pub type Result<T> = std::result::Result<T, InputError>;

/// The whole of a file whose text is at most `max_bytes` long.
pub fn read(path: &Path, max_bytes: u64) -> Result<String> {
    let mut lines = Lines::open(path, u64::MAX)?;
    let mut text = String::new();
    // Reading stops just past the limit, even where there is no end of line to stop at.
    lines.source.set_limit(max_bytes.saturating_add(1));
    while lines.advance()? {
        text += lines.line();
    }
    if lines.source.limit() == 0 {
        let (name, limit) = (lines.name, ByteSize(max_bytes));
        return Err(InputError(format!("{name} is larger than the limit of {limit}")));
    }
    Ok(text)
}

/// `source` as UTF-8.
fn decoded(source: impl Read + 'static) -> io::Result<Box<dyn Read>> {
    let (mut source, mut detector) =
        (BufReader::with_capacity(SAMPLE_BYTES, source), EncodingDetector::new());
    detector.feed(source.fill_buf()?, false);
    // The detector takes its hint of a Western European text as a top-level domain.
    let encoding = Some(detector.guess(Some(b"uk"), true)).filter(|it| *it != encoding_rs::UTF_8);
    // The decoder waits for three bytes, to look for a byte order mark, and a line may have fewer.
    if encoding.is_none() && source.buffer().first().is_some_and(u8::is_ascii) {
        return Ok(Box::new(source));
    }
    let mut decoder = DecodeReaderBytesBuilder::new();
    Ok(Box::new(decoder.encoding(encoding).bom_override(true).strip_bom(true).build(source)))
}

/// A text, one line at a time.
pub struct Lines {
    name: String,
    source: io::Take<BufReader<Box<dyn Read>>>,
    max_line_bytes: u64,
    line: String,
    number: usize,
}

impl Lines {
    /// Opens a file whose lines are at most `max_line_bytes` long.
    pub fn open(path: &Path, max_line_bytes: u64) -> Result<Self> {
        let name = path.display().to_string();
        let file = File::open(path).map_err(|error| {
            let meant = agon_runtime::text::similar_path(path, ".".as_ref());
            let hint = meant.map(|meant| format!(" (did you mean {meant:?}?)")).unwrap_or_default();
            InputError(format!("{}{hint}", unreadable(&name, error)))
        })?;
        Self::of_stream(name, file, max_line_bytes)
    }

    /// The same for a pipe, which messages call `name`. It waits for a whole sample of the text.
    pub fn of_stream(
        name: String,
        mut source: impl Read + 'static,
        max_line_bytes: u64,
    ) -> Result<Self> {
        let mut sample = Vec::new();
        let read = source.by_ref().take(SAMPLE_BYTES as u64).read_to_end(&mut sample);
        read.map_err(|error| unreadable(&name, error))?;
        Self::new(name, io::Cursor::new(sample).chain(source), max_line_bytes)
    }

    /// The same for a source whose lines are answered as they come. Its first read is the sample.
    pub fn new(name: String, source: impl Read + 'static, max_line_bytes: u64) -> Result<Self> {
        let decoded = decoded(source).map_err(|error| unreadable(&name, error))?;
        let source = BufReader::with_capacity(1 << 16, decoded).take(u64::MAX);
        Ok(Self { name, source, max_line_bytes, line: String::new(), number: 0 })
    }

    /// Moves to the next line, and says whether there is one.
    pub fn advance(&mut self) -> Result<bool> {
        let mut bytes = std::mem::take(&mut self.line).into_bytes();
        bytes.clear();
        self.read_line(&mut bytes).map_err(|error| unreadable(&self.name, error))?;
        if bytes.is_empty() {
            return Ok(false);
        }
        self.number += 1;
        if bytes.len() as u64 > self.max_line_bytes {
            let limit = ByteSize(self.max_line_bytes);
            return Err(self.error(format!("the line is longer than the limit of {limit}")));
        }
        let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
        self.line = text.ok_or_else(|| {
            self.error("this is not text: save it as CSV or plain text, in UTF-8")
        })?;
        Ok(true)
    }

    fn read_line(&mut self, bytes: &mut Vec<u8>) -> io::Result<()> {
        while bytes.len() as u64 <= self.max_line_bytes {
            let ready = self.source.fill_buf()?;
            let end = memchr::memchr2(b'\n', b'\r', ready);
            let (length, carriage) =
                (end.unwrap_or(ready.len()), end.is_some_and(|at| ready[at] == b'\r'));
            bytes.extend_from_slice(&ready[..length]);
            self.source.consume(length + usize::from(end.is_some()));
            if carriage && self.source.fill_buf()?.starts_with(b"\n") {
                self.source.consume(1);
            }
            bytes.extend(end.map(|_| b'\n'));
            if end.is_some() || length == 0 {
                break;
            }
        }
        Ok(())
    }

    /// The current line, with its LF if it had an ending.
    pub fn line(&self) -> &str {
        &self.line
    }

    /// The number of the current line, from 1.
    pub fn number(&self) -> usize {
        self.number
    }

    /// What messages call the text.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Blames the current line.
    pub fn error(&self, cause: impl Display) -> InputError {
        self.error_at(self.number, cause)
    }

    /// Blames an earlier line.
    pub fn error_at(&self, line: usize, cause: impl Display) -> InputError {
        InputError(format!("{}:{line}: {cause}", self.name))
    }
}

fn unreadable(name: &str, error: io::Error) -> InputError {
    InputError(format!("cannot read {name}: {error}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_bytes(bytes: &[u8], max_bytes: u64) -> std::result::Result<String, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        read(file.path(), max_bytes).map_err(|error| error.0)
    }

    #[test]
    fn every_encoding_and_line_ending_reads_alike() {
        let clean = "a é\n\n“b”\nc";
        for text in ["\n", "\r\n", "\r"].map(|ending| clean.replace('\n', ending)) {
            let marked = format!("\u{feff}{text}");
            let forms = [
                encoding_rs::WINDOWS_1252.encode(&text).0.into_owned(),
                marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
                marked.into_bytes(),
                text.into_bytes(),
            ];
            for bytes in forms {
                assert_eq!(read_bytes(&bytes, 100).as_deref(), Ok(clean), "{bytes:?}");
            }
        }
    }

    #[test]
    fn a_crlf_is_one_ending_wherever_the_buffer_ends() {
        let text = "a\r\n".repeat(100_000);
        assert_eq!(read_bytes(text.as_bytes(), 1 << 20), Ok("a\n".repeat(100_000)));
    }

    #[test]
    fn the_limit_is_exact_and_an_empty_file_is_empty() {
        assert_eq!(read_bytes(b"", 5).as_deref(), Ok(""));
        assert_eq!(read_bytes(b"12345", 5).as_deref(), Ok("12345"));
        assert!(read_bytes(b"123456", 5).unwrap_err().contains("larger than the limit of 5 B"));
    }

    #[test]
    fn a_few_western_letters_are_enough_to_be_read_as_windows_1252() {
        for name in
            ["Zoë", "Muñoz", "Søren", "Åsa", "François", "Müller", "João", "Þór", "è", "5 €"]
        {
            let text = format!("a,b,wins\n{name},bob,1\n");
            let bytes = encoding_rs::WINDOWS_1252.encode(&text).0;
            assert_eq!(read_bytes(&bytes, 100), Ok(text.clone()));
        }
    }

    #[test]
    fn what_is_not_text_is_refused_at_its_line() {
        let late = ["\n".repeat(SAMPLE_BYTES).as_bytes(), b"Zo\xeb\n"].concat();
        for (bytes, line) in
            [(&b"PK\x03\x04\x14\0"[..], 1), (b"ab\nc\0", 2), (&late, SAMPLE_BYTES + 1)]
        {
            let refusal = read_bytes(bytes, 1 << 30).unwrap_err();
            assert!(refusal.contains(&format!(":{line}: this is not text")), "{refusal}");
        }
    }
}
