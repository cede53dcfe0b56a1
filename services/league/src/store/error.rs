//! What can go wrong with the store, in words that say what to do.

use agon_runtime::status;
use tonic::Status;

use super::STORE_VERSION;

/// Why the store could not be opened, read or written.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    /// A newer Agon wrote it.
    #[error(
        "it was written by a newer Agon (store version {0}; this one reads up to \
         {STORE_VERSION}), and has been left as it is. Upgrade Agon to open it"
    )]
    Newer(i64),
    /// It is some other kind of file.
    #[error("it is not an Agon store, and has been left as it is")]
    Foreign,
    /// It cannot be opened.
    #[error(
        "it cannot be opened for writing. Check that its folder exists, and that both are writable"
    )]
    Inaccessible,
    /// The address of a PostgreSQL database cannot be read.
    #[error(
        "that is not an address of the form postgres://USER:PASSWORD@HOST:PORT/DATABASE?sslmode=MODE. \
         In a password, write / ? # and % as %2F %3F %23 and %25"
    )]
    BadAddress,
    /// PostgreSQL has turned down the user, the password, the database or the encryption.
    #[error("PostgreSQL refuses: {0}")]
    Refused(String),
    /// PostgreSQL is down, restarting or cut off.
    #[error("the database is out of reach: {0}")]
    Unreachable(String),
    /// There is no room to write.
    #[error(
        "the store cannot be written: the disk is full or failing ({0}). \
         Every stored game is safe. Free some space, then resume"
    )]
    Full(String),
    /// One of its files is no longer where it was opened.
    #[error("{0} while the store was in use")]
    Lost(String),
    /// Another process has held it for too long.
    #[error("the store has been locked for too long, by Agon or by another program: try again")]
    Busy,
    /// It holds something that Agon cannot have written.
    #[error("{}", status::damaged(.0).message())]
    Damaged(String),
    /// Anything else.
    #[error("the store failed: {0}")]
    Other(String),
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::ErrorCode as Code;
        match error.sqlite_error_code() {
            Some(Code::DatabaseBusy | Code::DatabaseLocked) => Self::Busy,
            Some(Code::ReadOnly | Code::CannotOpen) => Self::Inaccessible,
            Some(Code::SystemIoFailure | Code::DiskFull) => Self::Full(error.to_string()),
            Some(Code::DatabaseCorrupt) => Self::Damaged(error.to_string()),
            Some(Code::NotADatabase) => Self::Foreign,
            _ => Self::Other(error.to_string()),
        }
    }
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        let database = match error {
            sqlx::Error::Database(database) => database,
            // This is how a certificate that cannot be trusted is reported.
            sqlx::Error::Io(cause) if cause.kind() == std::io::ErrorKind::InvalidData => {
                return Self::Refused(format!(
                    "TLS failed ({cause}). Check sslmode and sslrootcert"
                ));
            }
            sqlx::Error::Io(cause) => return Self::Unreachable(cause.to_string()),
            sqlx::Error::Protocol(cause) => return Self::Unreachable(cause),
            sqlx::Error::Tls(cause) => return Self::Refused(format!("{cause}. Check sslmode")),
            other => return Self::Other(other.to_string()),
        };
        let message = database.message().to_owned();
        let code = database.code().unwrap_or_default();
        // The codes are in the appendix "PostgreSQL Error Codes" of its manual.
        match (code.get(..2).unwrap_or_default(), &*code) {
            ("28", _) => Self::Refused(format!("{message}. Check the user and the password")),
            (_, "3D000") => Self::Refused(format!("{message}. Create it first, with createdb")),
            (_, "42501" | "3F000") => {
                Self::Refused(format!("{message}. Make the user the database's owner"))
            }
            (_, "42P05" | "26000") => {
                Self::Refused(format!("{message}. A pooler must be in session mode"))
            }
            (_, "53100") => Self::Full(message),
            ("40", _) | (_, "55P03") => Self::Busy,
            // 25006 is a standby, as in the middle of a failover.
            ("08" | "53" | "57", _) | (_, "25006" | "25P03") => Self::Unreachable(message),
            (_, "XX001" | "XX002") => Self::Damaged(message),
            _ => Self::Other(message),
        }
    }
}

impl From<StoreError> for Status {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Full(_) => Self::resource_exhausted(error.to_string()),
            StoreError::Busy
            | StoreError::Unreachable(_)
            | StoreError::Refused(_)
            | StoreError::Lost(_) => Self::unavailable(error.to_string()),
            StoreError::Damaged(cause) => status::damaged(cause),
            StoreError::Other(_) => Self::internal(error.to_string()),
            _ => Self::internal(format!("the store failed: {error}")),
        }
    }
}
