//! gRPC's framing, for the layers that look inside calls without knowing their types.

use axum::body::Body;
use bytes::{Bytes, BytesMut};
use futures::StreamExt;
use http_body_util::BodyExt;
use std::borrow::Cow;
use std::io::Read;
use tonic::{Code, Status};

/// A flag for compression, and a length.
const HEADER: usize = 5;

pub fn frame(message: &[u8]) -> Vec<u8> {
    [&[0], &(message.len() as u32).to_be_bytes()[..], message].concat()
}

fn too_long(limit: usize) -> Status {
    Status::out_of_range(format!("a message is over {limit} bytes"))
}

pub struct Frames {
    body: Body,
    buffer: BytesMut,
}

impl Frames {
    pub fn new(body: Body) -> Self {
        Self {
            body,
            buffer: BytesMut::new(),
        }
    }

    /// Reads until the next message is whole, and returns its length; `None` if the body ends first.
    ///
    /// A status in the trailers other than OK is an error.
    pub async fn await_message(&mut self, limit: usize) -> Result<Option<usize>, Status> {
        loop {
            if let Some([_, length @ ..]) = self.buffer.first_chunk::<HEADER>() {
                let length = u32::from_be_bytes(*length) as usize;
                if length > limit {
                    return Err(too_long(limit));
                } else if self.buffer.len() >= HEADER + length {
                    return Ok(Some(length));
                }
            }
            let Some(frame) = self.body.frame().await else {
                return Ok(None);
            };
            let frame = frame.map_err(|error| Status::from_error(error.into()))?;
            self.buffer
                .extend_from_slice(frame.data_ref().map_or_default(Bytes::as_ref));
            let status = frame.trailers_ref().and_then(Status::from_header_map);
            if let Some(status) = status.filter(|status| status.code() != Code::Ok) {
                return Err(status);
            }
        }
    }

    /// The next message, unpacked if it came in gzip, without taking it. It is empty if there is none.
    pub async fn peek(&mut self, limit: usize) -> Result<Cow<'_, [u8]>, Status> {
        let Some(length) = self.await_message(limit).await? else {
            return Ok(Cow::default());
        };
        let message = &self.buffer[HEADER..][..length];
        let is_compressed = self.buffer[0] != 0;
        if !is_compressed {
            return Ok(message.into());
        }
        let mut plain = Vec::new();
        let unpacked = flate2::read::GzDecoder::new(message)
            .take(limit as u64 + 1)
            .read_to_end(&mut plain);
        match unpacked {
            Ok(length) if length > limit => Err(too_long(limit)),
            Ok(_) => Ok(plain.into()),
            Err(_) => Err(Status::unimplemented(
                "a message may be compressed with gzip alone",
            )),
        }
    }

    /// Takes the next message, which must not be compressed.
    pub async fn next(&mut self) -> Result<Option<Bytes>, Status> {
        let length = self.await_message(usize::MAX).await?;
        Ok(length.map(|length| {
            self.buffer
                .split_to(HEADER + length)
                .split_off(HEADER)
                .freeze()
        }))
    }

    /// The body, with whatever has been read but not taken.
    pub fn into_body(self) -> Body {
        let read = futures::stream::iter([Ok(self.buffer.freeze())]);
        Body::from_stream(read.chain(self.body.into_data_stream()))
    }
}
