//! Sends a program to a league as a bundle, and finds the bundles that are there.

use std::path::Path;

use agon_bots::Entrants;
use agon_bundle::CHUNK_BYTES;
use agon_proto::reference;
use agon_proto::v1::player::Source;
use agon_proto::v1::{Entrant, ListSubmissionsRequest, LocalProgram, UploadBundleRequest};
use agon_runtime::Channel;
use agon_runtime::text::excerpt;

use crate::ui::failure::{Failure, Result};
use crate::ui::terminal::{self, plain};
use crate::wiring::league::{all_pages, insist};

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
    let send = async || {
        let pieces: Vec<_> = tar.chunks(CHUNK_BYTES).map(piece).collect();
        league.submission().upload_bundle(tokio_stream::iter(pieces)).await
    };
    Ok(insist(send).await?.into_inner().digest)
}

/// The bundle that a digest names, and its owner. Or that of a bot's last uploaded version, or for
/// `NAME@2` of `NAME v2`, in the latest ladder of `game` that it was submitted to and that has one.
pub async fn find(league: &Channel, name: &str, game: &str) -> Result<(String, String)> {
    if agon_bundle::is_digest(name) {
        return Ok((name.into(), String::new()));
    }
    let is_uploaded = |it: &Entrant| matches!(it.source(), Some(Source::Bundle(_)));
    for bot in [name].into_iter().chain(Entrant::split_version(name).map(|it| it.0)) {
        let submitted = all_pages(async |page_token| {
            let request = ListSubmissionsRequest {
                name: bot.into(),
                page_size: 1000,
                page_token,
                ..Default::default()
            };
            let page = league.submission().list_submissions(request).await?.into_inner();
            Ok((page.submissions, page.next_page_token))
        });
        let mut submitted = submitted.await?;
        submitted.retain(|it| it.game == reference::split(game).0 && !it.tournament_id.is_empty());
        submitted.dedup_by(|a, b| a.tournament_id == b.tournament_id);
        for submission in submitted {
            let mut entrants = league.get_tournament(&submission.tournament_id).await?.entrants;
            entrants.retain(is_uploaded);
            if let Some(found) = Entrant::named(&entrants, name)
                && let Some(Source::Bundle(digest)) = found.source()
            {
                return Ok((digest.clone(), found.owner.clone()));
            }
        }
    }
    Err(Failure::usage(format!(
        "no bot named {name:?} has passed its check for {game}: see `agon submissions`"
    )))
}
