//! `ExplorationService`: each handler validates and converts, then calls the core.

mod assessment;
mod bags;
mod export;
mod items;
mod labels;
mod results;
mod search;
mod sessions;
pub(crate) mod settings;

use crate::Explorer;
use exnav_index::lexical::Term;
use exnav_learn::Outsider;
use exnav_proto::exploration_service_server::ExplorationService;
use exnav_proto::*;
use exnav_wire::{Error, Result, invalid};
use futures::stream::BoxStream;
use tonic::{Code, Request, Status};

type Stream<T> = BoxStream<'static, Result<T, Status>>;

exnav_wire::serve! {
    impl ExplorationService for Explorer {
        type ExportStream = Stream<ExportResponse>;
        type ExportTokensStream = Stream<ExportTokensResponse>;
    }
    plain {
        create_session(CreateSessionRequest) -> CreateSessionResponse;
        get_session(GetSessionRequest) -> GetSessionResponse;
        fork_session(ForkSessionRequest) -> ForkSessionResponse;
        delete_session(DeleteSessionRequest) -> DeleteSessionResponse;
        list_bags(ListBagsRequest) -> ListBagsResponse;
        prune_bags(PruneBagsRequest) -> PruneBagsResponse;
        restore_bags(RestoreBagsRequest) -> RestoreBagsResponse;
        split_bag(SplitBagRequest) -> SplitBagResponse;
        next_examples(NextExamplesRequest) -> NextExamplesResponse;
        submit_labels(SubmitLabelsRequest) -> SubmitLabelsResponse;
        undo_label(UndoLabelRequest) -> UndoLabelResponse;
        list_labels(ListLabelsRequest) -> ListLabelsResponse;
        list_results(ListResultsRequest) -> ListResultsResponse;
        export(ExportRequest) -> Stream<ExportResponse>;
        classify(ClassifyRequest) -> ClassifyResponse;
        describe_results(DescribeResultsRequest) -> DescribeResultsResponse;
        get_progress(GetProgressRequest) -> GetProgressResponse;
        get_map(GetMapRequest) -> GetMapResponse;
        start_audit(StartAuditRequest) -> StartAuditResponse;
        get_audit(GetAuditRequest) -> GetAuditResponse;
        search_similar(SearchSimilarRequest) -> SearchSimilarResponse;
        export_tokens(ExportTokensRequest) -> Stream<ExportTokensResponse>;
    }
    raw {
        list_sessions(ListSessionsRequest) -> ListSessionsResponse;
    }
}

impl Explorer {
    /// Has a worker embed the contents of the request's field called `field`.
    async fn embed(
        &self,
        corpus_id: &str,
        field: &str,
        contents: Vec<Content>,
        as_query: bool,
    ) -> Result<Vec<Outsider>> {
        if contents.is_empty() {
            return Ok(Vec::new());
        }
        let request = Request::new(EmbedRequest {
            corpus_id: corpus_id.into(),
            contents,
            as_query,
        });
        let response = self.embedder.embed(request).await.map_err(|status| {
            match status.message().split_once(": ") {
                Some((own, cause)) if status.code() == Code::InvalidArgument => invalid(
                    if field.ends_with('s') {
                        own.replace("contents", field)
                    } else {
                        field.into()
                    },
                    cause,
                ),
                _ => Error::Remote(status),
            }
        })?;
        let outsider = |embedding: Embedding| Outsider {
            terms: embedding
                .terms
                .into_iter()
                .zip(embedding.term_weights)
                .map(|(number, weight)| Term { number, weight })
                .collect(),
            vector: embedding.values,
        };
        Ok(response
            .into_inner()
            .embeddings
            .into_iter()
            .map(outsider)
            .collect())
    }
}
