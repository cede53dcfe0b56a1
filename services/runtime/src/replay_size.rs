//! Keeps the answer to `RulesService.Replay` within what its caller accepts, whichever rules give it.

use std::sync::Arc;

use agon_proto::v1::rules_service_server::RulesService;
use agon_proto::v1::{self, ReplayRequest, ReplayResponse};
use prost::Message;
use tonic::{Request, Response, Result};

use crate::grpc::MAX_MESSAGE_BYTES;

/// The header in which a caller says how large an answer it accepts.
const HEADER: &str = "agon-max-message-bytes";
/// What gRPC's clients accept unless they are told otherwise.
const DEFAULT_BYTES: usize = 4 << 20;

/// Has a call of `Replay` say what Agon's own clients accept.
pub fn announce<T>(request: &mut http::Request<T>) {
    if request.uri().path() == "/agon.v1.RulesService/Replay" {
        request.headers_mut().insert(HEADER, MAX_MESSAGE_BYTES.into());
    }
}

/// Leaves out earlier steps until `replayed` has at most `max_bytes`. Frames are counted from the
/// end, so the latest can stay. Other steps are counted from the start, so all go.
fn fit(replayed: &mut ReplayResponse, max_bytes: usize, are_frames: bool) {
    let mut excess = replayed.encoded_len().saturating_sub(max_bytes);
    if excess > 0 && !are_frames {
        replayed.earlier_steps.clear();
    }
    replayed.earlier_steps.retain(|step| {
        let (is_kept, bytes) = (excess == 0, step.encoded_len());
        excess = excess.saturating_sub(1 + prost::length_delimiter_len(bytes) + bytes);
        is_kept
    });
}

/// A Rules service whose replays fit their callers.
pub struct SizedReplays<R>(pub Arc<R>);

macro_rules! with_unchanged {
    ($($name:ident($request:ident) -> $response:ty;)*) => {
        #[tonic::async_trait]
        impl<R: RulesService> RulesService for SizedReplays<R> {
            type SearchStream = R::SearchStream;
            type ExportMatchStream = R::ExportMatchStream;

            async fn replay(&self, request: Request<ReplayRequest>) -> Result<Response<ReplayResponse>> {
                let accepted = request.metadata().get(HEADER).map(|it| {
                    let refuse = || crate::status::invalid(HEADER, format!("{HEADER} is not a number"));
                    it.to_str().ok().and_then(|it| it.parse().ok()).ok_or_else(refuse)
                });
                let max_bytes = accepted.transpose()?.unwrap_or(DEFAULT_BYTES);
                let are_frames = request.get_ref().frames.is_some();
                let mut replayed = self.0.replay(request).await?;
                fit(replayed.get_mut(), max_bytes, are_frames);
                Ok(replayed)
            }

            $(async fn $name(&self, request: Request<v1::$request>) -> Result<Response<$response>> {
                self.0.$name(request).await
            })*
        }
    };
}

with_unchanged! {
    list_games(ListGamesRequest) -> v1::ListGamesResponse;
    get_game(GetGameRequest) -> v1::GetGameResponse;
    start(StartRequest) -> v1::StartResponse;
    apply(ApplyRequest) -> v1::ApplyResponse;
    render(RenderRequest) -> v1::RenderResponse;
    draw_openings(DrawOpeningsRequest) -> v1::DrawOpeningsResponse;
    parse_openings(ParseOpeningsRequest) -> v1::ParseOpeningsResponse;
    end_session(EndSessionRequest) -> v1::EndSessionResponse;
    search(SearchRequest) -> Self::SearchStream;
    count_moves(CountMovesRequest) -> v1::CountMovesResponse;
    export_match(ExportMatchRequest) -> Self::ExportMatchStream;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_latest_frames_that_fit_are_kept_and_other_steps_are_all_or_none() {
        let step =
            |seat| v1::Step { seat, state: vec![0; 60 * seat as usize], ..Default::default() };
        let from = |first| ReplayResponse {
            earlier_steps: (first..5).map(step).collect(),
            step: Some(step(5)),
            opening: None,
        };
        for max_bytes in 0..=from(0).encoded_len() {
            let first = (0..5).find(|it| from(*it).encoded_len() <= max_bytes).unwrap_or(5);
            for (are_frames, first) in [(true, first), (false, if first == 0 { 0 } else { 5 })] {
                let mut replayed = from(0);
                fit(&mut replayed, max_bytes, are_frames);
                assert_eq!(replayed, from(first), "{max_bytes}");
            }
        }
    }
}
