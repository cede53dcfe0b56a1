//! Turns a manifest into a program that plays what was entered: a snapshot of its files, or what
//! is unpacked or built from them. What its author handed in is never changed.

mod cache;
pub mod copies;
mod crates;
mod fetch;
mod inventory;
mod recipe;
mod run;
mod snapshot;
mod upload;
mod watch;
mod wheels;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use agon_bundle::Bundle;
use parking_lot::Mutex;

use self::copies::{Copies, Copy};
pub use self::inventory::Inventory;
use self::watch::Watch;
use crate::launch::{Config, Program, access};
use crate::manifest::{Build, Entrants, Manifest, ProgramError, Protocol};

/// How often a bot's files are read, if they change meanwhile.
const READINGS: usize = 3;

/// How a message about a missing package ends.
pub const HOW_TO_FETCH: &str =
    "which Agon fetches only if the organiser gives --fetch-dependencies";

/// The builds that have failed, by their keys, so that a ladder's scans do not repeat them.
static FAILED: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());

/// A value, or why a bot cannot start. The outer error is the machine's.
pub type Outcome<T> = io::Result<Result<T, String>>;

/// Prepares the bots of one gateway.
#[derive(Debug)]
pub struct Builder {
    pub config: Config,
    pub entrants: Entrants,
    pub copies: Copies,
}

/// A bot that is ready to play.
#[derive(Debug, Default)]
pub struct Prepared {
    pub program: Program,
    /// The content hash of what was entered.
    pub hash: String,
    /// Its manifest, among the entrants.
    pub manifest: Manifest,
    /// The copy of its files, if it plays from one of this gateway's.
    pub copy: Option<Copy>,
    /// The files that Agon copied for it.
    pub copied: Option<Inventory>,
    /// Those that Agon unpacked or built for it in the cache.
    pub cached: Option<Inventory>,
    pub watch: Watch,
    /// Where its scratch folders are made.
    pub temp: PathBuf,
    /// Whether the packages that it asks for would have been fetched.
    pub fetches: bool,
}

impl Prepared {
    /// The folder of Agon's own from which it plays, if that is no longer whole.
    pub fn damaged_copy(&self) -> Option<&Path> {
        let copy = self.copied.iter().chain(&self.cached).find(|it| !it.is_whole());
        copy.map(|it| &*it.top).or(self.program.packages.as_deref().filter(|it| !it.is_dir()))
    }
}

impl Builder {
    pub async fn prepare(self: &Arc<Self>, manifest: &Manifest) -> Outcome<Prepared> {
        let origin = manifest.claims().first().unwrap_or(&manifest.folder).clone();
        let explain = |cause| ProgramError::at(&origin, cause).to_string();
        let (builder, manifest) = (self.clone(), manifest.clone());
        let (mut prepared, sources) = match blocking(move || Ok(builder.read(&manifest))).await? {
            Ok(read) => read,
            Err(cause) => return Ok(Err(explain(cause))),
        };
        let Some(sources) = sources else {
            let manifest = prepared.manifest.clone();
            return Ok(self.with_packages(prepared, manifest).await?.map_err(explain));
        };
        let made = match self.build(sources).await? {
            Ok((made, inventory)) => {
                prepared.cached = Some(inventory);
                made
            }
            Err(cause) => return Ok(Err(explain(cause))),
        };
        // What was entered gives the arguments. A lone file still runs beside its own data.
        let (entered, mut program) = (prepared.program, Program::of(&made));
        if runs_beside_data(&prepared.manifest) {
            let absolute = |word: &str| match made.folder.join(word) {
                path if path.exists() => path.display().to_string(),
                _ => word.into(),
            };
            for word in &mut program.command {
                let parts: Vec<_> = word.to_string_lossy().split(':').map(absolute).collect();
                *word = parts.join(":").into();
            }
            (program.folder, program.copied_folder) = (entered.folder, entered.copied_folder);
        } else if snapshot::can_execute(&self.config) {
            program.copied_folder = prepared.cached.as_ref().map(|it| it.top.clone());
        }
        if entered.protocol != Protocol::OneShot {
            (program.protocol, program.engine_options) = (entered.protocol, entered.engine_options);
        }
        program.given = entered.given;
        program.command.extend(entered.command);
        program.files.extend(entered.files);
        program.claims.extend(entered.claims);
        prepared.program = program;
        Ok(self.with_packages(prepared, made).await?.map_err(explain))
    }

    /// Gives a bot the Python packages that `manifest` asks for, if the organiser allows that.
    async fn with_packages(&self, mut prepared: Prepared, manifest: Manifest) -> Outcome<Prepared> {
        if !self.config.fetch_dependencies {
            return Ok(Ok(prepared));
        }
        let entry = prepared.hash.clone();
        Ok(blocking(move || wheels::provide(&manifest, &entry)).await?.map(|environment| {
            prepared.program.packages = environment.map(|it| it.folder);
            prepared
        }))
    }

    /// Hashes a bot's files and copies them, with the same content for both. A bot that needs a
    /// build also gives its sources.
    fn read(&self, entered: &Manifest) -> Result<(Prepared, Option<Bundle>), String> {
        // The folder of one of these may have been made since the gateway was.
        agon_bundle::reserve(access::private_files(&self.config));
        let home = self.config.home.as_ref().and_then(|home| home.canonicalize().ok());
        let private: Vec<&Path> = home.iter().chain([&self.config.temp]).map(|it| &**it).collect();
        let manifest = entered.playing_among(&self.entrants, &private);
        let unreadable = |error: io::Error| format!("it cannot be read: {error}");
        for _ in 0..READINGS {
            let listing = manifest.list(&self.entrants).map_err(unreadable)?;
            let code = manifest.code();
            let is_writable = snapshot::is_writable(&manifest, &self.config);
            let stamps = || match is_writable {
                true => code.iter().map(|it| watch::stamp(it)).collect::<Vec<_>>(),
                false => listing.files.iter().map(|it| watch::stamp(it)).collect(),
            };
            let before = stamps();
            let hash = entered.content_hash().map_err(unreadable)?;
            let sources = manifest.build.as_ref().map(|_| manifest.bundle("", &self.entrants));
            let sources = sources.transpose()?.map(|packed| packed.bundle);

            let mut program = Program::of(&manifest);
            let plays_here = sources.is_none() || runs_beside_data(&manifest);
            let (mut copy, mut copied) = (None, None);
            if !plays_here {
                program.files.retain(|it| !manifest.claims().contains(it));
            } else if snapshot::suits(&manifest, &listing, &self.config) {
                let mut moved = program.clone();
                let taken = snapshot::take(&mut moved, &listing, &self.copies, &self.config);
                match taken
                    .and_then(|it| it.map(|it| Ok((Inventory::of(&it.top)?, it))).transpose())
                {
                    Ok(Some((inventory, taken))) => {
                        (program, copy, copied) = (moved, Some(taken), Some(inventory))
                    }
                    Ok(None) => {}
                    Err(error) => tracing::debug!(%error, "no snapshot"),
                }
            }
            let (mut constant, mut present) = (Vec::new(), vec![program.executable().into()]);
            if plays_here && copy.is_none() {
                let data = listing.files.iter().filter(|it| !code.contains(it)).cloned();
                constant.extend(code.iter().filter(|_| sources.is_none()).cloned());
                if is_writable { present.extend(data) } else { constant.extend(data) }
            }
            let watch = Watch::new(constant, present).map_err(unreadable)?;
            if stamps() == before {
                let prepared = Prepared { program, hash, manifest, watch, ..Prepared::default() };
                return Ok((
                    Prepared {
                        copy,
                        copied,
                        temp: self.config.temp.clone(),
                        fetches: self.config.fetch_dependencies,
                        ..prepared
                    },
                    sources,
                ));
            }
        }
        Err("its files keep changing".into())
    }

    /// The manifest of what `sources` give, which lies in the cache, and the files there.
    pub async fn build(&self, sources: Bundle) -> Outcome<(Manifest, Inventory)> {
        // What has run or been built with no sandbox may hold what a confined bot could not get.
        let confined = if self.config.sandbox { "confined" } else { "free" };
        let (key, unpacked, sources) = blocking(move || {
            let key = format!("{:.32}-{confined}", sources.digest());
            let unpacked = read_entry(&cache::keep(&key, &sources)?)?;
            Ok((key, unpacked, sources))
        })
        .await?;
        if !matches!(unpacked, Ok((Manifest { build: Some(Build::Compile(..)), .. }, _))) {
            return Ok(unpacked);
        }
        let key = format!("{key}-{}-{}", env!("CARGO_PKG_VERSION"), std::env::consts::ARCH);
        let attempt = format!("{key}-{}", self.config.fetch_dependencies);
        let failure = FAILED.lock().get(&attempt).cloned();
        let place = match (cache::find(&key)?, failure) {
            (Some(place), _) => place,
            (None, Some(cause)) => return Ok(Err(cause)),
            (None, None) => match run::run(sources, &self.entrants, &self.config).await? {
                Ok(bundle) => blocking(move || cache::keep(&key, &bundle)).await?,
                Err(cause) => {
                    FAILED.lock().insert(attempt, cause.clone());
                    return Ok(Err(cause));
                }
            },
        };
        blocking(move || read_entry(&place)).await
    }
}

/// Whether what is built runs in the folder of its source, and not in its own.
fn runs_beside_data(manifest: &Manifest) -> bool {
    !manifest.owns_folder && !matches!(manifest.build, Some(Build::Unpack(_)))
}

/// The manifest and the files of an entry of the cache.
fn read_entry(entry: &Path) -> Outcome<(Manifest, Inventory)> {
    let root: PathBuf = Some(entry.join("bot")).filter(|it| it.is_dir()).unwrap_or(entry.into());
    Ok(match Manifest::resolve(".", entry) {
        Ok(Manifest { build: Some(Build::Unpack(_)), .. }) => {
            Err("this archive holds another: unpack it first".into())
        }
        Ok(manifest) => Ok((manifest, Inventory::of(entry)?)),
        Err(error) => Err(error.within(&root)),
    })
}

/// Does work with files on a thread that may wait for them.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> io::Result<T> {
    tokio::task::spawn_blocking(work).await?
}
