//! `OverviewService`, which must agree with the records that it sums up.

use agon_proto::v1::player::Source;
use agon_proto::v1::{
    AddEntrantRequest, Ending, Entrant, GetBracketRequest, GetConductRequest, GetHistoryRequest,
    GetOverviewRequest, GetStandingsRequest, ListResultsRequest, Player,
};
use agon_runtime::Channel;

use crate::harness::Folder;

const BOTS: &str = "a=builtin:random b=builtin:greedy c=builtin:random";

#[tokio::test]
async fn results_are_found_by_bot_and_ending_and_paged_without_a_gap() {
    let folder = Folder::new();
    folder.agon(&format!("tournament connect4 {BOTS} mute=true --rounds 2 --seed 1")).ok();
    let (_server, url) = folder.serve("league");
    let mut overview = Channel::to(&url).unwrap().overview();
    let records = folder.records("");

    for (ending, score) in [(Ending::Won, 1.0), (Ending::Lost, 0.0)] {
        let scored_so = records.iter().rev().filter(|record| {
            let seat = record["players"].as_array().unwrap().iter().position(|it| it == "a");
            seat.is_some_and(|seat| record["scores"][seat].as_f64() == Some(score))
        });
        let wanted: Vec<_> = scored_so.map(|record| record["id"].as_str().unwrap()).collect();
        let mut request = ListResultsRequest {
            entrant: Some(0),
            ending: ending.into(),
            page_size: 2,
            ..Default::default()
        };
        let mut found = Vec::new();
        while found.is_empty() || !request.page_token.is_empty() {
            let page = overview.list_results(request.clone()).await.unwrap().into_inner();
            assert_eq!((page.total_size, page.results.is_empty()), (wanted.len() as u64, false));
            found.extend(page.results.into_iter().map(|result| result.match_id));
            request.page_token = page.next_page_token;
        }
        assert_eq!(found, wanted);
    }
    let conduct = |entrant| GetConductRequest { entrant, ..Default::default() };
    let mute = overview.get_conduct(conduct(3)).await.unwrap().into_inner();
    assert_eq!((mute.forfeits[0].kind().name(), mute.forfeits[0].count), ("bad-output", 12));
    let sound = overview.get_conduct(conduct(0)).await.unwrap().into_inner();
    assert_eq!((sound.forfeits.len(), sound.timed_games, sound.move_times.len()), (0, 12, 101));
}

#[tokio::test]
async fn a_bracket_and_a_history_end_where_the_standings_are() {
    let folder = Folder::new();
    let champion =
        folder.agon(&format!("tournament connect4 {BOTS} --format knockout --json")).json();
    folder.agon(&format!("tournament connect4 {BOTS} --format ladder --rounds 3")).ok();
    let test = folder.agon("sprt connect4 builtin:greedy builtin:random --elo1 100 --json").json();
    let (_server, url) = folder.serve("league");
    let channel = Channel::to(&url).unwrap();
    let mut overview = channel.overview();

    let request = GetBracketRequest { tournament_id: "1".into() };
    let stages = overview.get_bracket(request).await.unwrap().into_inner().stages;
    let bye = &stages[0].ties[0].sides;
    assert_eq!((bye[0].entrant, bye[0].through, bye[1].entrant), (Some(0), true, None));
    let winner = stages[1].ties[0].sides.iter().find(|side| side.through).unwrap();
    assert_eq!(champion["standings"][0]["name"], ["a", "b", "c"][winner.entrant() as usize]);

    let history =
        |id: &str| GetHistoryRequest { tournament_id: id.into(), entrants: vec![0, 1, 2] };
    let moments = overview.get_history(history("2")).await.unwrap().into_inner().moments;
    let request = GetStandingsRequest { tournament_id: "2".into(), ..Default::default() };
    let exact = channel.league().get_standings(request).await.unwrap().into_inner();
    let request = GetOverviewRequest { tournament_id: "2".into() };
    let kept = overview.get_overview(request).await.unwrap().into_inner();
    assert_eq!((kept.standings.as_ref(), kept.behind), (Some(&exact), false));
    let (first, last) = (&moments[0], moments.last().unwrap());
    assert_eq!((first.games, first.ratings.len(), last.games), (2, 2, exact.games));
    assert!(first.ratings.values().sum::<f64>().abs() < 1e-6 && first.time.is_some());
    assert!(exact.standings.iter().all(|row| last.ratings[&row.entrant] == row.elo()));

    let moments = overview.get_history(history("3")).await.unwrap().into_inner().moments;
    assert!((moments.last().unwrap().llr - test["llr"].as_f64().unwrap()).abs() < 1e-3);
}

#[tokio::test]
async fn a_large_tournaments_overview_says_that_it_is_behind_and_catches_up() {
    let folder = Folder::new();
    let (_league, url) = folder.serve("league");
    let bots: String = (0..201).map(|number| format!("{number}=builtin:random ")).collect();
    folder.agon(&format!("tournament zener {bots} --format ladder --server {url} --detach")).ok();
    let channel = Channel::to(&url).unwrap();
    let ask = async || {
        let overview = channel.overview().get_overview(GetOverviewRequest::default()).await;
        let overview = overview.unwrap().into_inner();
        (overview.standings.unwrap().standings.len(), overview.behind)
    };
    assert_eq!(ask().await, (201, false));
    let player = Player {
        name: "late".into(),
        source: Some(Source::Builtin("random".into())),
        ..Default::default()
    };
    let entrant = Some(Entrant { player: Some(player), ..Entrant::default() });
    let request = AddEntrantRequest { tournament_id: "1".into(), entrant, ..Default::default() };
    channel.league().add_entrant(request).await.unwrap();
    assert_eq!(ask().await, (201, true));
    let caught_up = async { while ask().await != (202, false) {} };
    tokio::time::timeout(std::time::Duration::from_secs(180), caught_up).await.unwrap();
}
