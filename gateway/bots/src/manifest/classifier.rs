//! Tells a bot from a module, and a bot's folder from a library's.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use super::imports::{self, Code, ReachCache};
use super::paths::extension;
use super::script::Kind;
use super::{adapters, layout, source};

/// It remembers the files that it has read, so use one for a whole scan.
#[derive(Default)]
pub struct Classifier(RefCell<ReachCache>);

impl Classifier {
    /// Whether a file or a folder is a bot by itself, entered or not.
    pub fn is_entrant(&self, path: &Path) -> bool {
        if !path.is_dir() {
            return self.plays(path);
        }
        // A jar within a folder may be a library.
        let plays = |file: &PathBuf| extension(file) != "jar" && self.plays(file);
        !path.is_symlink()
            && !layout::is_tools(path)
            && (layout::says_how_it_runs(path)
                || layout::has_main_program(path)
                || layout::files(path).iter().any(plays))
    }

    /// Whether a file would play if it were run, and is no mere module.
    pub fn plays(&self, file: &Path) -> bool {
        match Kind::of(file) {
            Ok(Kind::Binary | Kind::Foreign) => true,
            _ if source::is_archive(file) => source::holds_program(file),
            _ if source::is_compiled(file) => imports::has_main(file),
            Ok(_) if adapters::kaggle::is_agent(file) => true,
            Ok(kind) if kind.can_run() => {
                Code::of(file, "".as_ref()).is_none_or(|code| self.0.borrow_mut().plays(code))
            }
            _ => false,
        }
    }
}
