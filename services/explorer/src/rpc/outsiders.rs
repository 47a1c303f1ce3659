//! Has a worker embed what a request brings from outside the corpus.

use crate::Explorer;
use exnav_index::lexical::Term;
use exnav_learn::Outsider;
use exnav_proto::{Content, EmbedRequest, Embedding};
use exnav_wire::{Result, at_most, invalid};
use tonic::Request;

/// As many as `Embed` takes.
const MOST_CONTENTS: usize = 256;

impl Explorer {
    /// Embeds the query in the request's `field`.
    pub(super) async fn embed_query(
        &self,
        corpus_id: &str,
        field: &str,
        query: Content,
    ) -> Result<Outsider> {
        let outcome = self.embed(corpus_id, vec![query], true).await?.remove(0);
        outcome.map_err(|cause| invalid(field, cause))
    }

    /// Embeds each of the contents in the request's `field`, or says why it cannot be.
    pub(super) async fn embed_each(
        &self,
        corpus_id: &str,
        field: &str,
        contents: Vec<Content>,
    ) -> Result<Vec<Result<Outsider, String>>> {
        at_most(field, &contents, MOST_CONTENTS)?;
        if contents.is_empty() {
            return Ok(Vec::new());
        }
        self.embed(corpus_id, contents, false).await
    }

    async fn embed(
        &self,
        corpus_id: &str,
        contents: Vec<Content>,
        as_query: bool,
    ) -> Result<Vec<Result<Outsider, String>>> {
        let request = EmbedRequest {
            corpus_id: corpus_id.into(),
            contents,
            as_query,
            allow_failures: true,
            all_terms: true,
        };
        let response = self
            .embedder
            .embed(Request::new(request))
            .await?
            .into_inner();
        Ok(response.embeddings.into_iter().map(outsider).collect())
    }
}

fn outsider(embedding: Embedding) -> Result<Outsider, String> {
    if !embedding.error.is_empty() {
        return Err(embedding.error);
    }
    let terms = embedding.terms.into_iter().zip(embedding.term_weights);
    Ok(Outsider {
        terms: terms
            .map(|(number, weight)| Term { number, weight })
            .collect(),
        vector: embedding.values,
    })
}
