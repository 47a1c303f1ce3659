//! `EmbeddingService`.

use super::content;
use crate::{Worker, models};
use exnav_encoders::{Encoded, Model, Purpose};
use exnav_index::lexical::Term;
use exnav_item::unit;
use exnav_proto::embedding_service_server::EmbeddingService;
use exnav_proto::{self as proto, EmbedRequest, EmbedResponse, Embedding};
use exnav_store::Profile;
use exnav_wire::{RESPONSE_BYTES, Result, at_most, cancellable, invalid, required};
use rayon::prelude::*;
use tonic::{Request, Response, Status};

/// How many texts or images one call may embed.
const EMBED_BATCH: usize = 256;
/// The most that a term's number and weight take in a response.
const TERM_BYTES: usize = 8;

#[tonic::async_trait]
impl EmbeddingService for Worker {
    async fn embed(
        &self,
        request: Request<EmbedRequest>,
    ) -> Result<Response<EmbedResponse>, Status> {
        let embeddings = self.embeddings(request.into_inner()).await?;
        Ok(Response::new(EmbedResponse { embeddings }))
    }
}

impl Worker {
    async fn embeddings(&self, request: EmbedRequest) -> Result<Vec<Embedding>> {
        let corpus = self
            .store
            .corpus(required("corpus_id", &request.corpus_id)?)
            .await?;
        at_most("contents", &request.contents, EMBED_BATCH)?;
        let model =
            models::of_corpus(&self.store, &self.encoders, corpus.number, &corpus.profile).await?;
        let purpose = if request.as_query {
            Purpose::Query
        } else {
            Purpose::Comparison
        };
        let encoders = self.encoders.clone();
        let outcomes: Vec<_> = cancellable(move |abandoned| {
            let encode = |content| {
                (!abandoned.is_cancelled()).ok_or("the caller has gone")?;
                encode(model.as_deref(), &corpus.profile, content, purpose)
            };
            match request.contents.len() {
                // A single query does not wait behind an ingest.
                1 => request.contents.into_iter().map(encode).collect(),
                _ => encoders
                    .threads
                    .install(|| request.contents.into_par_iter().map(encode).collect()),
            }
        })
        .await?;

        let most_terms = if request.all_terms {
            usize::MAX
        } else {
            terms_that_fit(outcomes.iter().flatten())
        };
        let mut embeddings = Vec::new();
        for (at, outcome) in outcomes.into_iter().enumerate() {
            embeddings.push(match outcome {
                Ok(encoded) => embedding(encoded, most_terms),
                Err(error) if request.allow_failures => Embedding {
                    error,
                    ..Default::default()
                },
                Err(cause) => return Err(invalid(format!("contents[{at}]"), cause)),
            });
        }
        Ok(embeddings)
    }
}

fn encode(
    model: Option<&Model>,
    profile: &Profile,
    content: proto::Content,
    purpose: Purpose,
) -> Result<Encoded, String> {
    if let Some(proto::content::Content::Vector(vector)) = content.content {
        let (found, width) = (vector.values.len(), profile.width);
        (found == width).ok_or_else(|| {
            format!("the vector has {found} values, and the corpus's have {width}")
        })?;
        return Ok(Encoded {
            vector: unit(vector.values)?,
            ..Default::default()
        });
    }
    let content = content::from_proto(Some(content))?;
    content.check(profile.kind)?;
    model
        .ok_or("there is no content")?
        .encode(&content, purpose)
}

/// The most terms that any one text may keep, if the response is to fit. Short texts leave their share to long ones.
fn terms_that_fit<'a>(all: impl Iterator<Item = &'a Encoded> + Clone) -> usize {
    let vector_bytes: usize = all
        .clone()
        .map(|encoded| size_of_val(&encoded.vector[..]))
        .sum();
    let mut room = RESPONSE_BYTES.saturating_sub(vector_bytes) / TERM_BYTES;
    let mut counts: Vec<_> = all.map(|encoded| encoded.terms.len()).collect();
    counts.sort_unstable();
    for (at, &count) in counts.iter().enumerate() {
        let share = room / (counts.len() - at);
        if count > share {
            return share;
        }
        room -= count;
    }
    usize::MAX
}

fn embedding(encoded: Encoded, most_terms: usize) -> Embedding {
    let mut terms: Vec<Term> = encoded.terms;
    let terms_truncated = terms.len() > most_terms;
    if terms_truncated {
        terms.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        terms.truncate(most_terms);
        terms.sort_unstable_by_key(|term| term.number);
    }
    Embedding {
        values: encoded.vector,
        terms: terms.iter().map(|term| term.number).collect(),
        term_weights: terms.iter().map(|term| term.weight).collect(),
        shortened: encoded.shortened,
        terms_truncated,
        error: String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_texts_share_the_room_that_short_ones_leave() {
        let with = |count| Encoded {
            terms: vec![
                Term {
                    number: 0,
                    weight: 1.0
                };
                count
            ],
            ..Default::default()
        };
        let room = RESPONSE_BYTES / TERM_BYTES;
        assert_eq!(
            terms_that_fit([with(10), with(room - 10)].iter()),
            usize::MAX
        );
        assert_eq!(
            terms_that_fit([with(room), with(10), with(room)].iter()),
            (room - 10) / 2
        );
    }
}
