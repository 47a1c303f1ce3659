//! The layer that sheds load. A call that only waits for its client does not keep others out.

use crate::contract;
use crate::frames::Frames;
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use exnav_wire::MESSAGE_BYTES;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::{Semaphore, SemaphorePermit};
use tonic::Status;

/// How long a call keeps its slot while its message is still on the way.
const ARRIVAL_GRACE: Duration = Duration::from_secs(1);
/// Waiting costs little, so this many calls may wait for each that may work.
const WAITING_PER_WORKING: usize = 16;

pub(crate) struct Slots {
    working: Semaphore,
    /// For streams of requests, and for calls whose message is slow to come.
    waiting: Semaphore,
}

pub(crate) async fn admit(
    State(slots): State<Arc<Slots>>,
    request: Request,
    next: Next,
) -> Response {
    let admitted = match contract::method(request.uri().path()) {
        None => return next.run(request).await,
        Some(method) if method.is_client_streaming() => {
            take(&slots.waiting).map(|slot| (slot, request))
        }
        Some(_) => slots.receive(request).await,
    };
    match admitted {
        Ok((_slot, request)) => next.run(request).await,
        Err(status) => status.into_http(),
    }
}

fn take(slots: &Semaphore) -> Result<SemaphorePermit<'_>, Status> {
    slots
        .try_acquire()
        .map_err(|_| Status::resource_exhausted("the server is busy; try again shortly"))
}

impl Slots {
    pub fn new(max_calls: usize) -> Self {
        Self {
            working: Semaphore::new(max_calls),
            waiting: Semaphore::new(WAITING_PER_WORKING * max_calls),
        }
    }

    /// Returns once the call has both its message and a working slot.
    async fn receive(&self, request: Request) -> Result<(SemaphorePermit<'_>, Request), Status> {
        let mut slot = take(&self.working)?;
        let (parts, body) = request.into_parts();
        let mut frames = Frames::new(body);
        match tokio::time::timeout(ARRIVAL_GRACE, frames.await_message(MESSAGE_BYTES)).await {
            Ok(arrived) => _ = arrived?,
            Err(_) => {
                let _waiting = take(&self.waiting)?;
                drop(slot);
                frames.await_message(MESSAGE_BYTES).await?;
                slot = self
                    .working
                    .acquire()
                    .await
                    .expect("the slots are never closed");
            }
        }
        Ok((slot, Request::from_parts(parts, frames.into_body())))
    }
}
