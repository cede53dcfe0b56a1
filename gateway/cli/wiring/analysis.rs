//! Has a solver grade stored games, and keeps the grades beside them.

use std::sync::Arc;

use agon_proto::v1::{Analysis, AnalyzeRequest, Record, SaveAnalysisRequest};
use agon_runtime::Channel;
use indicatif::ProgressBar;
use tokio::task::JoinSet;
use tonic::Status;

use crate::ui::failure::{Failure, Result};

pub struct Analyzer {
    pub league: Channel,
    pub solver: Channel,
    pub nodes: Option<u64>,
    pub again: bool,
}

pub fn withheld(what: &str) -> Failure {
    let why = "it would give away games that are still to be played";
    Failure::other(format!("{what} cannot be analysed yet: {why}"))
}

/// Analyses and stores what is missing, a game on each core.
pub async fn analyse_all(analyzer: &Arc<Analyzer>, id: &str, bar: &ProgressBar) -> Result<()> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let (mut running, mut records) = (JoinSet::new(), analyzer.league.records(id, 0));
    let finish_until = async |running: &mut JoinSet<tonic::Result<()>>, most| {
        while running.len() > most
            && let Some(ended) = running.join_next().await
        {
            ended.map_err(Failure::other)??;
            bar.inc(1);
        }
        Ok::<_, Failure>(())
    };
    while let Some(listed) = records.next().await? {
        if listed.secrets_withheld {
            return Err(withheld(&format!("tournament {id}")));
        }
        finish_until(&mut running, cores - 1).await?;
        let (analyzer, record) = (analyzer.clone(), listed.record.unwrap_or_default());
        running.spawn(async move {
            if analyzer.stored(&record).await?.is_none() {
                analyzer.save(&analyzer.analyse(&record, &ProgressBar::hidden()).await?).await?;
            }
            Ok(())
        });
    }
    finish_until(&mut running, 0).await
}

/// Has `solver` grade a record with so many `nodes` for each move, or 0 for the game's own.
pub async fn analyse(
    solver: &Channel,
    record: &Record,
    nodes: u64,
    bar: &ProgressBar,
) -> tonic::Result<Analysis> {
    let request = AnalyzeRequest { record: Some(record.clone()), nodes };
    let mut news = solver.solver().analyze(request).await?.into_inner();
    while let Some(message) = news.message().await? {
        bar.set_position(message.graded.into());
        if let Some(analysis) = message.analysis {
            return Ok(analysis);
        }
    }
    Err(Status::internal("the solver gave no analysis"))
}

impl Analyzer {
    /// The stored analysis, if it is the one that was asked for.
    pub async fn stored(&self, record: &Record) -> tonic::Result<Option<Analysis>> {
        let analysis = self.league.get_analysis(&record.id).await?;
        Ok(analysis.filter(|it| !self.again && self.nodes.is_none_or(|nodes| nodes == it.nodes)))
    }

    pub async fn analyse(&self, record: &Record, bar: &ProgressBar) -> tonic::Result<Analysis> {
        analyse(&self.solver, record, self.nodes.unwrap_or(0), bar).await
    }

    pub async fn save(&self, analysis: &Analysis) -> tonic::Result<()> {
        let request = SaveAnalysisRequest { analysis: Some(analysis.clone()) };
        self.league.analysis().save_analysis(request).await.map(drop)
    }
}
