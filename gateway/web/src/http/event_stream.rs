//! Server-sent event streams. Their number is limited, and all end when the site stops.

use std::convert::Infallible;
use std::sync::{Arc, Weak};

use agon_runtime::{HEARTBEAT, Stop};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use parking_lot::Mutex;
use tokio::sync::mpsc;
use tokio_stream::StreamExt;
use tokio_stream::wrappers::ReceiverStream;
use tonic::Status;

use super::error::Result;

const MAX_STREAMS: usize = 1000;
/// The most under one name. All guests share a name, and must leave room for those who sign in.
const MAX_OWN_STREAMS: usize = 800;

/// Where a stream's events go. Sending waits for a slow browser, and fails once it has left.
pub type Events = mpsc::Sender<Event>;

/// The streams of one site.
#[derive(Clone)]
pub struct Streams {
    /// The name of each open stream's visitor.
    open: Arc<Mutex<Vec<Weak<str>>>>,
    stop: Stop,
}

impl Streams {
    pub fn new(stop: Stop) -> Self {
        Self { open: Arc::default(), stop }
    }

    fn reserve(&self, name: String) -> Option<Arc<str>> {
        let mut open = self.open.lock();
        open.retain(|stream| stream.strong_count() > 0);
        let own = open.iter().filter_map(Weak::upgrade).filter(|it| **it == name).count();
        let slot = (open.len() < MAX_STREAMS && own < MAX_OWN_STREAMS).then(|| Arc::from(name))?;
        open.push(Arc::downgrade(&slot));
        Some(slot)
    }

    /// Answers with the events that `feed` sends. It is dropped when the browser leaves.
    pub fn open<F>(&self, name: String, feed: impl FnOnce(Events) -> F) -> Result<Response>
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let full = || {
            Status::resource_exhausted(format!(
                "at most {MAX_STREAMS} pages are kept live, and {MAX_OWN_STREAMS} for one name"
            ))
        };
        let slot = self.reserve(name).ok_or_else(full)?;
        let (events, received) = mpsc::channel(1);
        let (feeding, stop) = (feed(events.clone()), self.stop.clone());
        tokio::spawn(async move {
            tokio::select! {
                () = feeding => {}
                () = events.closed() => {}
                () = stop.draining() => {}
            }
            drop(slot);
        });
        let events = ReceiverStream::new(received).map(Ok::<_, Infallible>);
        // The header keeps a proxy from holding events back.
        let events = Sse::new(events).keep_alive(KeepAlive::new().interval(HEARTBEAT));
        Ok(([("x-accel-buffering", "no")], events).into_response())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_name_leaves_room_for_others_and_room_comes_back() {
        let streams = Streams::new(Stop::default());
        let all =
            |name: &str| std::iter::from_fn(|| streams.reserve(name.into())).collect::<Vec<_>>();
        let (guests, adas) = (all("guest"), all("ada"));
        assert_eq!((guests.len(), adas.len()), (800, 200));
        drop(adas);
        assert_eq!(all("bob").len(), 200);
    }
}
