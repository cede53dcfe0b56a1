//! `AccessService`, which manages a league's tokens, and the lookup that its gate checks them with.

use std::time::SystemTime;

use agon_proto::v1::access_service_server::AccessService;
use agon_proto::v1::{self, GetIdentityResponse, Identity, Role, Token};
use agon_runtime::{Authority, TokenVerifier, page, status};
use sha2::{Digest, Sha256};
use tonic::{Request, Response, Result, Status};

use crate::context::{self, Answer};
use crate::store::tables::requests::RequestKey;
use crate::store::tables::tokens;
use crate::store::{self, Connection, Store};

const MAX_NAME_BYTES: usize = 100;
/// A fast hash protects only a secret that is too long to guess.
const SECRET_BYTES: std::ops::RangeInclusive<usize> = 16..=512;

#[tonic::async_trait]
impl Authority for Store {
    async fn identify(&self, secret: &str) -> Result<GetIdentityResponse> {
        let mut snapshot = self.read().await?;
        let cause = match tokens::by_hash(&mut snapshot, &Sha256::digest(secret)).await? {
            Some((Token { revoke_time: Some(_), .. }, _)) => "this token has been revoked",
            Some((_, true)) => "this token has expired",
            Some((Token { identity, .. }, _)) => {
                return Ok(GetIdentityResponse { identity, open: false });
            }
            None if tokens::are_none(&mut snapshot).await? => {
                return Ok(agon_runtime::open_admission());
            }
            None if secret.is_empty() => "this league needs a token",
            None => "this league has no such token",
        };
        Err(Status::unauthenticated(cause))
    }
}

#[derive(Clone, Debug)]
pub struct Tokens {
    store: Store,
    /// Checks the token of every call, and caches the answers.
    pub verifier: TokenVerifier,
}

impl Tokens {
    pub fn new(store: Store) -> Self {
        Self { verifier: TokenVerifier::new(store.clone()), store }
    }

    /// Makes a secret that the operator chose into a token, unless it is one already.
    pub async fn add_initial(&self, identity: Identity, secret: &str) -> Result<Token> {
        if !SECRET_BYTES.contains(&secret.len()) || !secret.bytes().all(|it| it.is_ascii_graphic())
        {
            let (least, most) = SECRET_BYTES.into_inner();
            let cause = format!(
                "a token is one word of {least} to {most} ASCII characters, \
                 such as `openssl rand -hex 24` prints"
            );
            return Err(status::invalid("secret", cause));
        }
        let mut transaction = self.store.write().await?;
        let token = match tokens::by_hash(&mut transaction, &Sha256::digest(secret)).await? {
            Some((token, _)) => token,
            None => add(&mut transaction, &identity, secret, None).await?,
        };
        if let Some(other) = token.identity.as_ref().filter(|it| it.role != identity.role) {
            let cause = format!(
                "this is already a token with the role {}",
                agon_runtime::role_name(other.role())
            );
            return Err(status::precondition(&token.id, cause));
        }
        transaction.commit().await?;
        self.verifier.forget();
        Ok(token)
    }
}

fn new_secret(prefix: &str) -> String {
    format!("{prefix}{:032x}{:016x}", rand::random::<u128>(), rand::random::<u64>())
}

async fn add(
    connection: &mut Connection,
    identity: &Identity,
    secret: &str,
    expires: Option<SystemTime>,
) -> Result<Token> {
    let name = &identity.name;
    if !(1..=MAX_NAME_BYTES).contains(&name.len())
        || name.trim() != name
        || name.contains(char::is_control)
    {
        let cause =
            format!("a name is one line of 1 to {MAX_NAME_BYTES} bytes, with no space at its ends");
        return Err(status::invalid("identity.name", cause));
    }
    if identity.role() == Role::Unspecified {
        return Err(status::invalid("identity.role", "a token needs a role"));
    }
    if (identity.role() != Role::Admin || expires.is_some())
        && !tokens::has_admin(connection).await?
    {
        let cause = "a league's first token must be an admin's, with no expiry, since every call \
                     needs one from then on";
        return Err(status::precondition("tokens", cause));
    }
    if identity.role() == Role::Entrant && tokens::is_admin(connection, name).await? {
        let cause = format!(
            "{name} is an admin's name, and an entrant who had it would own that admin's bots: \
             choose another, or revoke the admin's token"
        );
        return Err(status::precondition("identity.name", cause));
    }
    if let Some(expires) = expires
        && expires <= store::now(connection).await?
    {
        return Err(status::invalid("expire_time", "that expiry has passed already"));
    }
    Ok(tokens::insert(connection, &Sha256::digest(secret), identity, expires).await?)
}

fn log(what: &str, token: &Token, by: &Identity) {
    let identity = token.identity.clone().unwrap_or_default();
    let role = agon_runtime::role_name(identity.role());
    tracing::info!(id = token.id, name = identity.name, role, by = by.name, "token {what}");
}

#[tonic::async_trait]
impl AccessService for Tokens {
    async fn get_identity(
        &self,
        request: Request<v1::GetIdentityRequest>,
    ) -> Answer<GetIdentityResponse> {
        let open = match agon_runtime::is_in_process(&request) {
            true => tokens::are_none(&mut *self.store.read().await?).await?,
            false => agon_runtime::is_open(&request),
        };
        Ok(Response::new(GetIdentityResponse {
            identity: Some(agon_runtime::identity(&request)),
            open,
        }))
    }

    async fn create_token(
        &self,
        request: Request<v1::CreateTokenRequest>,
    ) -> Answer<v1::CreateTokenResponse> {
        let (by, asked) = (agon_runtime::identity(&request), request.get_ref());
        let key = RequestKey::new(&by, &asked.request_id, asked)?;
        let expires = context::time("expire_time", asked.expire_time)?;
        let (secret, code) = (new_secret("agon_"), asked.with_sign_in_code.then(|| new_secret("")));
        let mut transaction = self.store.write().await?;
        if agon_runtime::is_open(&request) && !tokens::are_none(&mut transaction).await? {
            return Err(Status::unauthenticated("this league has just been given its first token"));
        }
        let id = match key.made(&mut transaction).await? {
            Some(id) => id,
            None => {
                let identity = asked.identity.clone().unwrap_or_default();
                let token = add(&mut transaction, &identity, &secret, expires).await?;
                let id = token.id.parse().unwrap_or_default();
                key.note(&mut transaction, id).await?;
                id
            }
        };
        let (hash, code_hash) = (Sha256::digest(&secret), code.as_ref().map(Sha256::digest));
        let token = tokens::set_secrets(&mut transaction, id, &hash, code_hash.as_deref()).await?;
        transaction.commit().await?;
        self.verifier.forget();
        log("created", &token, &by);
        let (token, sign_in_code) = (Some(token), code.unwrap_or_default());
        Ok(Response::new(v1::CreateTokenResponse { token, secret, sign_in_code }))
    }

    async fn redeem_sign_in_code(
        &self,
        request: Request<v1::RedeemSignInCodeRequest>,
    ) -> Answer<v1::RedeemSignInCodeResponse> {
        let (code_hash, secret) =
            (Sha256::digest(&request.get_ref().sign_in_code), new_secret("agon_"));
        let spent = || {
            let cause = "this link has been used already, or no longer holds: ask the organiser for another";
            status::not_found("sign-in code", "", cause)
        };
        // Anyone may call this, so a guess takes no write.
        if !tokens::has_code(&mut *self.store.read().await?, &code_hash).await? {
            return Err(spent());
        }
        let mut transaction = self.store.write().await?;
        let token = tokens::redeem(&mut transaction, &code_hash, &Sha256::digest(&secret)).await?;
        let token = token.ok_or_else(spent)?;
        transaction.commit().await?;
        log("signed in with, by its link", &token, &token.identity.clone().unwrap_or_default());
        Ok(Response::new(v1::RedeemSignInCodeResponse { token: Some(token), secret }))
    }

    async fn list_tokens(
        &self,
        request: Request<v1::ListTokensRequest>,
    ) -> Answer<v1::ListTokensResponse> {
        let first = page::place(&request.get_ref().page_token)?.unwrap_or(0);
        let size = page::size(request.get_ref().page_size, 100, 1000);
        let mut tokens = tokens::from(&mut *self.store.read().await?, first, size + 1).await?;
        let next_page_token = tokens.get(size).map(|next| next.id.clone()).unwrap_or_default();
        tokens.truncate(size);
        Ok(Response::new(v1::ListTokensResponse { tokens, next_page_token }))
    }

    async fn revoke_token(
        &self,
        request: Request<v1::RevokeTokenRequest>,
    ) -> Answer<v1::RevokeTokenResponse> {
        let id = &request.get_ref().token_id;
        // It may be a secret, given by mistake, and so is not repeated.
        let unknown = || status::not_found("token", "", "there is no token with that id");
        let mut transaction = self.store.write().await?;
        let token = tokens::revoke(&mut transaction, id.parse().map_err(|_| unknown())?).await?;
        let token = token.ok_or_else(unknown)?;
        if !tokens::has_admin(&mut transaction).await? {
            let cause = format!(
                "token {id} is the last admin's that never expires: create another before revoking it"
            );
            return Err(status::precondition(id, cause));
        }
        transaction.commit().await?;
        self.verifier.forget();
        log("revoked", &token, &agon_runtime::identity(&request));
        Ok(Response::new(v1::RevokeTokenResponse { token: Some(token) }))
    }
}
