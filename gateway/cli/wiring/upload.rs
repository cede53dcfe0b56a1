//! Sends a program to a league as a bundle, and finds the bundles that are there.

use std::path::Path;

use agon_bots::Entrants;
use agon_bundle::CHUNK_BYTES;
use agon_proto::v1::{
    Entrant, ListSubmissionsRequest, LocalProgram, Submission, UploadBundleRequest,
};
use agon_runtime::Channel;
use agon_runtime::text::excerpt;

use crate::ui::failure::{Failure, Result};
use crate::ui::terminal::{self, plain};
use crate::wiring::league::all_pages;

/// Uploads the files that a program owns among `entrants`, and gives their digest. Unless
/// `run` is empty, it says how to run it.
pub async fn program(
    league: &Channel,
    local: &LocalProgram,
    run: &str,
    entrants: &Entrants,
) -> Result<String> {
    let packed = agon_bots::pack(&local.run, Path::new(&local.directory), run, entrants);
    let packed = packed.map_err(Failure::usage)?;
    if !packed.left_out.is_empty() {
        let left_out = excerpt(&packed.left_out.join(", "), 4000).into_owned();
        terminal::note(plain(&format!("{}: left out {left_out}", local.run)));
    }
    if !Path::new(&local.directory).join(agon_bots::split_protocol(&local.run).1).is_dir()
        && !agon_bundle::is_archive(&local.run)
    {
        let files: Vec<_> = packed.bundle.files().map(|(path, _)| path).collect();
        let files = excerpt(&files.join(", "), 300).into_owned();
        terminal::note(plain(&format!(
            "Sending {files}. If it needs other files, name its folder."
        )));
    }
    let tar = packed.bundle.to_tar().map_err(Failure::usage)?;
    self::tar(league, &tar).await.map_err(|failure| failure.at(&local.run))
}

/// Uploads a bundle's tar, and gives its digest.
pub async fn tar(league: &Channel, tar: &[u8]) -> Result<String> {
    let piece = |chunk: &[u8]| UploadBundleRequest {
        file_name: "bundle.tar".into(),
        run: String::new(),
        chunk: chunk.into(),
    };
    let pieces: Vec<_> = tar.chunks(CHUNK_BYTES).map(piece).collect();
    Ok(league.submission().upload_bundle(tokio_stream::iter(pieces)).await?.into_inner().digest)
}

/// The bundle that a digest names, and its owner. Or that of a bot's latest version to have been
/// entered for `game`, or for `NAME@2` the latest to have been entered as `NAME v2`.
pub async fn find(league: &Channel, name: &str, game: &str) -> Result<(String, String)> {
    if agon_bundle::is_digest(name) {
        return Ok((name.into(), String::new()));
    }
    let version = Entrant::split_version(name).map(|(name, number)| (name, Some(number)));
    for (name, version) in [(name, None)].into_iter().chain(version) {
        let versions = all_pages(async |page_token| {
            let request = ListSubmissionsRequest {
                name: name.into(),
                page_size: 1000,
                page_token,
                ..Default::default()
            };
            let page = league.submission().list_submissions(request).await?.into_inner();
            Ok((page.submissions, page.next_page_token))
        });
        let is_it = |it: &Submission| {
            let entered = it.entered_as.strip_prefix(name).and_then(Entrant::split_version);
            !it.entered_as.is_empty()
                && (&*it.name, &*it.game) == (name, agon_proto::reference::split(game).0)
                && version.is_none_or(|version| version == entered.map_or(1, |it| it.1))
        };
        if let Some(found) = versions.await?.into_iter().find(is_it) {
            return Ok((found.digest, found.owner));
        }
    }
    Err(Failure::usage(format!(
        "no bot named {name:?} has passed its check for {game}: see `agon submissions`"
    )))
}
