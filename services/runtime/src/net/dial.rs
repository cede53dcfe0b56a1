//! Reads an address, and opens connections to it.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use hyper_util::rt::TokioIo;
use rustix::net::sockopt;
use tokio::net::{TcpStream, lookup_host};
use tokio::time::timeout;
use tokio_rustls::rustls::pki_types::ServerName;
use tokio_rustls::rustls::{CertificateError, Error};
use tonic::transport::Endpoint;
use tower::service_fn;

use super::accept::Io;
use super::tls;
use crate::grpc::status::NoConnection;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// The same for each address of a name that has several.
const ATTEMPT_TIMEOUT: Duration = Duration::from_secs(2);
/// How long a connection to one of several addresses lasts once its host has fallen silent.
const SILENCE: Duration = Duration::from_secs(8);
/// The most that HTTP/2 allows, so that streams which nobody reads hold up no others.
const CONNECTION_WINDOW: u32 = i32::MAX as u32;

/// An address that cannot be dialled.
#[derive(Debug, thiserror::Error)]
#[error("cannot use the address {address:?}: {cause}")]
pub struct BadAddress {
    address: String,
    cause: &'static str,
}

/// Where a server is.
#[derive(Clone, Debug)]
pub struct Address {
    pub endpoint: Endpoint,
    pub is_tls: bool,
    /// The name that its certificate must be for.
    pub certified_name: String,
    host: String,
    port: u16,
}

impl Address {
    pub fn parse(address: &str) -> Result<Self, BadAddress> {
        let cause = "write it as grpc://HOST:PORT, or grpcs://HOST:PORT for TLS";
        let bad = || BadAddress { address: address.into(), cause };
        let (scheme, authority) = address.split_once("://").unwrap_or(("grpc", address));
        let is_tls = match scheme.to_ascii_lowercase().as_str() {
            "grpc" | "http" => false,
            "grpcs" | "https" => true,
            _ => return Err(bad()),
        };
        // TLS is added below tonic, which must not add its own.
        let mut endpoint =
            Endpoint::from_shared(format!("http://{authority}")).map_err(|_| bad())?;
        let uri = endpoint.uri().clone();
        let host = uri
            .host()
            .filter(|host| !host.is_empty() && uri.path() == "/" && !authority.contains('@'));
        let host = host.ok_or_else(bad)?;
        let is_bare = uri.authority().is_some_and(|it| it.as_str() == host);
        let port = uri.port_u16().or((is_tls && is_bare).then_some(443)).ok_or_else(bad)?;
        if is_tls {
            endpoint = endpoint.origin(format!("https://{authority}").parse().map_err(|_| bad())?);
        }
        let endpoint = endpoint.initial_connection_window_size(CONNECTION_WINDOW);
        let host = host.trim_matches(['[', ']']).to_owned();
        Ok(Self { endpoint, is_tls, certified_name: host.clone(), host, port })
    }

    /// Whether it is a name, which may stand for several servers.
    pub fn is_name(&self) -> bool {
        self.host.parse::<IpAddr>().is_err()
    }

    pub fn is_loopback(&self) -> bool {
        is_loopback(&self.host)
    }

    /// A connection that is made when it is first used, and again whenever it has ended. Each time
    /// the name is looked up afresh, and `lane` picks among its addresses. `dials` counts them.
    pub fn channel(&self, lane: usize, dials: Arc<AtomicU64>) -> tonic::transport::Channel {
        let address = self.clone();
        self.endpoint.connect_with_connector_lazy(service_fn(move |_| {
            let address = address.clone();
            dials.fetch_add(1, Ordering::Relaxed);
            async move {
                let late = |_| NoConnection(format!("no connection after {CONNECT_TIMEOUT:?}"));
                timeout(CONNECT_TIMEOUT, address.connect(lane))
                    .await
                    .map_err(late)?
                    .map(TokioIo::new)
            }
        }))
    }

    async fn connect(&self, lane: usize) -> Result<Box<dyn Io>, NoConnection> {
        let stream = self.reach(lane).await.map_err(|error| NoConnection(error.to_string()))?;
        if !self.is_tls {
            return Ok(Box::new(stream));
        }
        let name = ServerName::try_from(self.certified_name.clone())
            .map_err(|error| NoConnection(error.to_string()))?;
        let connector = tls::connector().map_err(|error| NoConnection(error.to_string()))?;
        Ok(Box::new(connector.connect(name, stream).await.map_err(|error| explain(&error))?))
    }

    async fn reach(&self, lane: usize) -> io::Result<TcpStream> {
        let found = in_turn(lookup_host((self.host.as_str(), self.port)).await?.collect(), lane);
        let has_others = found.len() > 1;
        let patience = if has_others { ATTEMPT_TIMEOUT } else { CONNECT_TIMEOUT };
        let mut failure = io::Error::other("the name has no address");
        for address in found {
            match timeout(patience, TcpStream::connect(address)).await {
                Ok(Ok(stream)) => {
                    stream.set_nodelay(true)?;
                    if has_others {
                        end_when_silent(&stream)?;
                    }
                    return Ok(stream);
                }
                Ok(Err(error)) => failure = error,
                Err(late) => failure = late.into(),
            }
        }
        Err(failure)
    }
}

/// Has the kernel find a lost host out, on idle connections too. HTTP/2's pings begin only with a
/// call, so each lane to it would hold up a call in turn. A server that is merely busy or frozen
/// keeps its connections, since its kernel answers for it.
fn end_when_silent(stream: &TcpStream) -> io::Result<()> {
    sockopt::set_socket_keepalive(stream, true)?;
    sockopt::set_tcp_keepidle(stream, SILENCE / 2)?;
    sockopt::set_tcp_keepintvl(stream, SILENCE / 8)?;
    sockopt::set_tcp_keepcnt(stream, 4)?;
    #[cfg(target_os = "linux")]
    sockopt::set_tcp_user_timeout(stream, SILENCE.as_millis() as u32)?;
    Ok(())
}

/// The order in which a lane tries a name's addresses: those of the family that the system prefers,
/// from a different one for each lane, and then the rest.
fn in_turn(mut found: Vec<SocketAddr>, lane: usize) -> Vec<SocketAddr> {
    let prefers_v4 = found.first().is_some_and(SocketAddr::is_ipv4);
    found.sort_by_key(|address| (address.is_ipv4() != prefers_v4, *address));
    let preferred = found.iter().filter(|address| address.is_ipv4() == prefers_v4).count();
    found[..preferred].rotate_left(lane.checked_rem(preferred).unwrap_or(0));
    found
}

fn explain(error: &io::Error) -> NoConnection {
    NoConnection(match error.get_ref().and_then(|inner| inner.downcast_ref()) {
        Some(Error::InvalidCertificate(
            CertificateError::UnknownIssuer | CertificateError::BadSignature,
        )) => "its certificate is from no authority that is trusted here: name one with --tls-ca"
            .into(),
        Some(Error::InvalidCertificate(CertificateError::Other(cause)))
            if cause.to_string().contains("CaUsedAsEndEntity") =>
        {
            "its certificate is an authority's: make it with basicConstraints=CA:FALSE".into()
        }
        Some(Error::InvalidMessage(_)) | None => {
            "it does not speak TLS, or hung up: a plain server's address begins with grpc://".into()
        }
        Some(error) => error.to_string(),
    })
}

/// Whether a host, as an address writes it, can only be this machine.
pub fn is_loopback(host: &str) -> bool {
    let ip = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || ip.is_ok_and(|ip| ip.is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_need_a_host_and_unless_they_are_tls_a_port() {
        for good in [
            "grpc://a:1",
            "http://127.0.0.1:7460/",
            "localhost:7460",
            "GRPC://[::1]:9",
            "grpcs://a",
        ] {
            assert!(Address::parse(good).is_ok(), "{good}");
        }
        for bad in [
            "",
            "grpc://",
            "grpc://a",
            "ftp://a:1",
            "a:1/path",
            ":1",
            "a b:1",
            "a:99999",
            "grpcs://a:99999",
            "me@a:1",
        ] {
            assert!(Address::parse(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn lanes_begin_at_different_addresses_whatever_order_those_come_in() {
        let [a, b, c] = ["127.0.0.1:1", "127.0.0.2:1", "[::1]:1"].map(|it| it.parse().unwrap());
        assert_eq!(in_turn(vec![b, c, a], 0), [a, b, c]);
        assert_eq!(in_turn(vec![a, b, c], 3), [b, a, c]);
        assert_eq!(in_turn(Vec::new(), 3), []);
    }
}
