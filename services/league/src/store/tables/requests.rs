//! The table `requests`, which lets a call that creates something be made twice and create it once.

use agon_proto::v1::Identity;
use agon_runtime::status;
use sha2::{Digest, Sha256};
use tonic::Result;

use crate::store::{Connection, DAY_MS, query};

const MAX_ID_BYTES: usize = 100;

/// The hashes of a call's request id and of its request, if it has an id.
pub struct RequestKey(Option<[Vec<u8>; 2]>);

impl RequestKey {
    pub fn new<M: prost::Name>(by: &Identity, request_id: &str, request: &M) -> Result<Self> {
        if request_id.len() > MAX_ID_BYTES {
            let cause = format!("a request id has at most {MAX_ID_BYTES} bytes");
            return Err(status::invalid("request_id", cause));
        }
        Ok(Self((!request_id.is_empty()).then(|| {
            let id = format!("{:?}", (M::NAME, &by.name, by.role, request_id));
            [Sha256::digest(id).to_vec(), Sha256::digest(request.encode_to_vec()).to_vec()]
        })))
    }

    /// The id of what an earlier call with this key made.
    pub async fn made(&self, connection: &mut Connection) -> Result<Option<i64>> {
        let Some([id, request]) = &self.0 else { return Ok(None) };
        let found = query(
            "SELECT request, made FROM requests WHERE id = $1 AND created_ms >= now_ms() - $2",
        );
        let Some(row) = found.bind((id, DAY_MS)).fetch_optional(connection).await? else {
            return Ok(None);
        };
        if row.at::<&[u8]>(0)? != request {
            return Err(status::invalid("request_id", "this id was given with another request"));
        }
        Ok(Some(row.at(1)?))
    }

    /// Notes what this call has made, in the transaction that makes it.
    pub async fn note(&self, connection: &mut Connection, made: i64) -> Result<()> {
        let Some([id, request]) = &self.0 else { return Ok(()) };
        let expire = query("DELETE FROM requests WHERE created_ms < now_ms() - $1");
        expire.bind(DAY_MS).execute(connection).await?;
        let insert = query("INSERT INTO requests VALUES ($1, $2, $3, now_ms())");
        insert.bind((id, request, made)).execute(connection).await?;
        Ok(())
    }
}
