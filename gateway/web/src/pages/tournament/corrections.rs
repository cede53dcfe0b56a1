//! What has been corrected in a tournament, and an admin's forms to correct it.

use agon_proto::v1::{
    AddEntrantRequest, DisqualifyEntrantRequest, Entrant, Format, RerunEntrantRequest, Submission,
    Tournament,
};
use agon_report::{corrections, figures};
use askama::Template;
use axum::Form;
use axum::extract::Path;
use axum::response::{IntoResponse, Redirect, Response};

use super::create;
use super::head::{Head, format_of};
use crate::html::text;
use crate::http::error::{Error, Result};
use crate::http::form::Fields;
use crate::http::visitor::Visitor;
use crate::pages::layout::{Layout, render};

/// The corrections, as the content of a `.card`.
#[derive(Template)]
#[template(path = "tournament/corrections.html")]
pub struct CorrectionList {
    /// When, what, by whom and why.
    rows: Vec<[String; 4]>,
}

impl CorrectionList {
    pub fn new(tournament: &Tournament) -> Self {
        let rows = tournament.corrections.iter().map(|it| {
            [
                figures::moment(it.create_time),
                corrections::change(it),
                it.author.clone(),
                it.reason.clone(),
            ]
        });
        Self { rows: rows.collect() }
    }
}

#[derive(Template)]
#[template(path = "tournament/corrections_page.html")]
struct Page<'a> {
    layout: Layout,
    head: Head,
    list: CorrectionList,
    set_aside: u64,
    forms: Vec<CorrectionForm<'a>>,
    uploaded: Vec<Submission>,
    fields: &'a Fields,
    refusal: Option<String>,
}

struct CorrectionForm<'a> {
    action: &'static str,
    title: &'static str,
    remark: &'static str,
    /// The entrants to choose from. A late entry has none.
    names: Vec<&'a str>,
    takes_bot: bool,
}

impl Page<'_> {
    /// What was typed in a field, if it was in this form and has been refused.
    fn typed(&self, form: &CorrectionForm, field: &'static str) -> &str {
        if self.fields.text("action") == form.action { self.fields.text(field) } else { "" }
    }
}

/// The forms that suit a tournament.
fn forms(tournament: &Tournament) -> Vec<CorrectionForm<'_>> {
    let names = |disqualified: bool| {
        let all = tournament.entrants.iter().filter(|it| it.disqualified == disqualified);
        let mut names: Vec<_> = all.map(Entrant::entry_name).collect();
        names.sort_unstable();
        names.dedup();
        names
    };
    let forms = [
        ("enter", "Enter a bot", "It plays the games that it can still have.", Vec::new()),
        ("disqualify", "Disqualify", "It leaves the standings. This can be undone.", names(false)),
        ("reinstate", "Reinstate", "Its games count again.", names(true)),
        (
            "rerun",
            "Rerun",
            "Its games are played again, by the same bot or by a fix.",
            names(false),
        ),
    ];
    let suits = |action, names: &[&str]| match (action, format_of(tournament)) {
        (_, Format::Sprt | Format::Tune)
        | ("enter", Format::Knockout)
        | ("rerun", Format::Ladder) => false,
        _ => action == "enter" || !names.is_empty(),
    };
    let forms = forms.into_iter().filter(|(action, _, _, names)| suits(*action, names));
    let form = |(action, title, remark, names)| CorrectionForm {
        action,
        title,
        remark,
        names,
        takes_bot: matches!(action, "enter" | "rerun"),
    };
    forms.map(form).collect()
}

async fn uploaded(visitor: &Visitor, tournament: &Tournament) -> Result<Vec<Submission>> {
    match &tournament.spec {
        Some(spec) if visitor.is_admin() && tournament.local.is_none() => {
            create::uploaded(visitor, &spec.game).await
        }
        _ => Ok(Vec::new()),
    }
}

async fn show(
    visitor: &Visitor,
    id: &str,
    fields: &Fields,
    refusal: Option<String>,
) -> Result<Response> {
    let tournament = visitor.tournament(id).await?;
    render(&Page {
        layout: visitor.layout(),
        head: Head::new(visitor, &tournament, "/corrections"),
        list: CorrectionList::new(&tournament),
        set_aside: visitor.standings(id).await?.0.set_aside_games,
        forms: if visitor.is_admin() { forms(&tournament) } else { Vec::new() },
        uploaded: uploaded(visitor, &tournament).await?,
        fields,
        refusal,
    })
}

pub async fn page(visitor: Visitor, Path(id): Path<String>) -> Result<Response> {
    show(&visitor, &id, &Fields::default(), None).await
}

pub async fn correct(
    visitor: Visitor,
    Path(id): Path<String>,
    Form(fields): Form<Fields>,
) -> Result<Response> {
    let tournament = visitor.tournament(&id).await?;
    match send(&visitor, &tournament, &fields).await {
        Ok(()) => Ok(Redirect::to(&format!("/tournaments/{}", tournament.id)).into_response()),
        Err(error) if error.status.is_client_error() && visitor.is_admin() => {
            let page = show(&visitor, &id, &fields, Some(text::sentence(&error.message))).await?;
            Ok((error.status, page).into_response())
        }
        Err(error) => Err(error),
    }
}

async fn send(visitor: &Visitor, tournament: &Tournament, fields: &Fields) -> Result<()> {
    let (tournament_id, reason) = (tournament.id.clone(), fields.text("reason").to_owned());
    let (mut league, name) = (visitor.channels.league.league(), fields.text("name").to_owned());
    let uploaded = uploaded(visitor, tournament).await?;
    let bot = fields.all("bot").next().map(|text| create::entrant(text, &uploaded)).transpose()?;
    match fields.text("action") {
        "enter" => {
            let entrant = Some(bot.ok_or_else(|| Error::invalid("name the bot to enter"))?);
            league.add_entrant(AddEntrantRequest { tournament_id, entrant, reason }).await?;
        }
        action @ ("disqualify" | "reinstate") => {
            let undo = action == "reinstate";
            league
                .disqualify_entrant(DisqualifyEntrantRequest { tournament_id, name, reason, undo })
                .await?;
        }
        "rerun" => {
            let mut entrant = bot.unwrap_or_default();
            entrant.player.get_or_insert_default().name = name;
            league
                .rerun_entrant(RerunEntrantRequest {
                    tournament_id,
                    entrant: Some(entrant),
                    reason,
                    request_id: String::new(),
                })
                .await?;
        }
        action => return Err(Error::invalid(format!("{action:?} is not a correction"))),
    }
    Ok(())
}
