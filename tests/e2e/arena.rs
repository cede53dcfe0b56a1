//! A league as strangers meet it: behind TLS, and with tokens.

use std::sync::LazyLock;

use agon_runtime::Channel;
use rcgen::{BasicConstraints, CertificateParams, DnType, IsCa, Issuer, KeyPair};
use serde_json::Value;

use crate::harness::{Folder, Process, until};

pub const ADMIN: &str = "the-admins-own-secret";

/// An authority, and a certificate and key that it gave this machine.
static FILES: LazyLock<[(&str, String); 3]> = LazyLock::new(|| {
    let (signer, key) = (KeyPair::generate().unwrap(), KeyPair::generate().unwrap());
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(DnType::CommonName, "The tests' authority");
    let root = authority.self_signed(&signer).unwrap().pem();
    let names = CertificateParams::new(["localhost".into(), "127.0.0.1".into()]).unwrap();
    let certificate = names.signed_by(&key, &Issuer::new(authority, signer)).unwrap().pem();
    [("ca.pem", root), ("cert.pem", certificate), ("key.pem", key.serialize_pem())]
});

pub const TLS: &str = "--tls-cert cert.pem --tls-key key.pem";

/// A folder with the certificates, whose commands trust them.
pub fn with_certificates() -> Folder {
    let folder = Folder::new();
    FILES.iter().for_each(|(name, text)| folder.write(name, text));
    let authority = folder.path("ca.pem");
    agon_runtime::tls::trust(&authority).unwrap();
    folder.with("AGON_TLS_CA", authority.display())
}

pub struct Arena {
    pub server: Process,
    pub url: String,
    /// The server's.
    pub home: Folder,
    pub admin: Folder,
}

impl Arena {
    /// `agon serve` with these further arguments.
    pub fn new(line: &str) -> Self {
        let home = with_certificates().with("AGON_ADMIN_TOKEN", ADMIN);
        let (server, url) = home.serve(&format!("{line} {TLS}"));
        let admin = with_certificates().with("AGON_SERVER", &url).with("AGON_TOKEN", ADMIN);
        Self { server, url, home, admin }
    }

    pub fn token(&self, name: &str, role: &str) -> String {
        self.admin.agon(&format!("token create {name} --role {role}")).ok().trim().into()
    }

    /// The folder of someone who has been given a token.
    pub fn user(&self, name: &str, role: &str) -> Folder {
        with_certificates()
            .with("AGON_SERVER", &self.url)
            .with("AGON_TOKEN", self.token(name, role))
    }

    pub fn channel(&self, token: &str) -> Channel {
        Channel::to(&self.url).unwrap().with_token(token).unwrap()
    }

    pub fn open_ladder(&self, game: &str) {
        self.admin.agon(&format!("tournament {game} --format ladder --detach")).ok();
    }

    /// A referee in a process of its own, which shares no files with the league.
    pub fn referee(&self, line: &str) -> (Process, Folder) {
        let folder = self.user("referee", "worker");
        (folder.serve(&format!("referee {line}")).0, folder)
    }

    /// The latest tournament's standings, once each of these has played.
    pub fn once_played(&self, names: &[&str]) -> Value {
        until("the bots to have played", || {
            let result = self.admin.agon("standings --json").json();
            let rows = result["standings"].as_array().unwrap();
            let has_played =
                |name: &&str| rows.iter().any(|it| it["name"] == *name && it["games"] != 0);
            names.iter().all(has_played).then_some(result)
        })
    }
}
