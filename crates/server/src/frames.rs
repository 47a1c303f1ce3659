//! gRPC's framing, for the layers that look inside calls without knowing their types.

use axum::body::Body;
use bytes::{Bytes, BytesMut};
use futures::StreamExt;
use http_body_util::BodyExt;
use tonic::{Code, Status};

/// A flag for compression, and a length.
const HEADER: usize = 5;

pub fn frame(message: &[u8]) -> Vec<u8> {
    [&[0], &(message.len() as u32).to_be_bytes()[..], message].concat()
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

    /// The next message, without taking it. A status in the trailers other than OK is an error.
    pub async fn peek(&mut self, limit: usize) -> Result<Option<&[u8]>, Status> {
        loop {
            if let Some([_, length @ ..]) = self.buffer.first_chunk::<HEADER>() {
                match u32::from_be_bytes(*length) as usize {
                    length if length > limit => {
                        return Err(Status::out_of_range(format!(
                            "a message is over {limit} bytes"
                        )));
                    }
                    length if self.buffer.len() >= HEADER + length => {
                        return Ok(Some(&self.buffer[HEADER..][..length]));
                    }
                    _ => {}
                }
            }
            let Some(frame) = self.body.frame().await else {
                return Ok(None);
            };
            let frame = frame.map_err(|error| Status::from_error(error.into()))?;
            self.buffer
                .extend_from_slice(frame.data_ref().map_or_default(Bytes::as_ref));
            if let Some(status) = frame
                .trailers_ref()
                .and_then(Status::from_header_map)
                .filter(|status| status.code() != Code::Ok)
            {
                return Err(status);
            }
        }
    }

    pub async fn next(&mut self) -> Result<Option<Bytes>, Status> {
        let length = self.peek(usize::MAX).await?.map(<[u8]>::len);
        Ok(length.map(|length| {
            self.buffer
                .split_to(HEADER + length)
                .split_off(HEADER)
                .freeze()
        }))
    }

    /// The body, with whatever has only been peeked at.
    pub fn into_body(self) -> Body {
        Body::from_stream(
            futures::stream::iter([Ok(self.buffer.freeze())]).chain(self.body.into_data_stream()),
        )
    }
}
