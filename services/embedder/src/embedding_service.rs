//! `EmbeddingService`.

use crate::Worker;
use exnav_encoders::{Model, Purpose};
use exnav_item::unit;
use exnav_proto::embedding_service_server::EmbeddingService;
use exnav_proto::{self as proto, EmbedRequest, EmbedResponse, Embedding};
use exnav_store::Profile;
use exnav_wire::{Result, at_most, blocking, invalid, required};
use rayon::prelude::*;
use tonic::{Request, Response, Status};

/// How many texts or images one call may embed.
const EMBED_BATCH: usize = 256;

#[tonic::async_trait]
impl EmbeddingService for Worker {
    async fn embed(
        &self,
        request: Request<EmbedRequest>,
    ) -> Result<Response<EmbedResponse>, Status> {
        Ok(Response::new(EmbedResponse {
            embeddings: self.embeddings(request.into_inner()).await?,
        }))
    }
}

impl Worker {
    async fn embeddings(&self, request: EmbedRequest) -> Result<Vec<Embedding>> {
        let corpus = self
            .store
            .corpus(required("corpus_id", &request.corpus_id)?)
            .await?;
        at_most("contents", &request.contents, EMBED_BATCH)?;
        let encoder =
            crate::models::of_corpus(&self.store, &self.encoders, corpus.number, &corpus.profile)
                .await?;
        let encoders = self.encoders.clone();
        let purpose = if request.as_query {
            Purpose::Query
        } else {
            Purpose::Comparison
        };
        let embed = move |(at, content)| {
            embedding(encoder.as_deref(), &corpus.profile, content, purpose)
                .map_err(|cause| invalid(format!("contents[{at}]"), cause))
        };
        blocking(move || match request.contents.len() {
            // A single query does not wait behind an ingest.
            1 => request
                .contents
                .into_iter()
                .enumerate()
                .map(embed)
                .collect(),
            _ => encoders.threads.install(|| {
                request
                    .contents
                    .into_par_iter()
                    .enumerate()
                    .map(embed)
                    .collect()
            }),
        })
        .await?
    }
}

fn embedding(
    encoder: Option<&Model>,
    profile: &Profile,
    content: proto::Content,
    purpose: Purpose,
) -> Result<Embedding, String> {
    if let Some(proto::content::Content::Vector(vector)) = content.content {
        return match vector.values.len() {
            found if found == profile.width => Ok(Embedding {
                values: unit(vector.values)?,
                ..Default::default()
            }),
            found => Err(format!(
                "the vector has {found} values, and the corpus's have {}",
                profile.width
            )),
        };
    }
    let content = crate::content::from_proto(Some(content))?;
    content.check(profile.kind)?;
    let encoded = encoder
        .ok_or("there is no content")?
        .encode(&content, purpose)?;
    let (terms, term_weights) = encoded
        .terms
        .iter()
        .map(|term| (term.number, term.weight))
        .unzip();
    Ok(Embedding {
        values: encoded.vector,
        terms,
        term_weights,
        shortened: encoded.shortened,
    })
}
