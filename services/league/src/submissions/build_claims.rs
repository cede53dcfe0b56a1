//! Lets one referee at a time build a bundle, so that the others are sent its build.

use tonic::{Result, Status};

use super::Submissions;
use crate::store::Connection;
use crate::store::tables::bundles;

impl Submissions {
    /// A bundle's build, or else the token of a claim to make it. It is neither if there is none to
    /// make, and `ABORTED` while someone else has the claim.
    pub(super) async fn build_or_claim(
        &self,
        source: &str,
    ) -> Result<(Option<String>, Option<String>)> {
        if let Some(build) = settled(&mut *self.context.store.read().await?, source).await? {
            return Ok((build, None));
        }
        let mut transaction = self.context.store.write().await?;
        if let Some(build) = settled(&mut transaction, source).await? {
            return Ok((build, None));
        }
        let token = format!("{:032x}", rand::random::<u128>());
        if !bundles::claim_build(&mut transaction, source, &token, self.lease_duration).await? {
            return Err(Status::aborted("another referee is building this bundle: ask again"));
        }
        transaction.commit().await?;
        Ok((None, Some(token)))
    }

    /// Renews a claim until `building` ends, and then gives it up. If that fails, it runs out.
    pub(super) async fn keep_claim(
        &self,
        source: &str,
        token: &str,
        building: impl Future<Output = ()>,
    ) {
        let mut building = std::pin::pin!(building);
        let mut has_ended = false;
        while !has_ended {
            has_ended = tokio::time::timeout(self.lease_duration / 4, &mut building).await.is_ok();
            let write = async {
                let mut transaction = self.context.store.write().await?;
                if has_ended {
                    bundles::release_build(&mut transaction, source, token).await?;
                } else {
                    bundles::claim_build(&mut transaction, source, token, self.lease_duration)
                        .await?;
                }
                transaction.commit().await
            };
            if let Err(error) = write.await {
                tracing::warn!(digest = source, %error, "cannot update the claim to a build");
            }
        }
    }
}

/// A bundle's build or that it has none, once that is known.
async fn settled(connection: &mut Connection, source: &str) -> Result<Option<Option<String>>> {
    let build = bundles::build_of(connection, source).await?;
    Ok((build.is_some() || bundles::has_no_build(connection, source).await?).then_some(build))
}
