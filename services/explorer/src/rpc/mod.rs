//! `ExplorationService`: each handler validates and converts, then calls the core.

mod assessment;
mod bags;
mod export;
mod items;
mod labels;
mod outsiders;
mod results;
mod search;
mod sessions;
pub(crate) mod settings;

use crate::Explorer;
use exnav_proto::exploration_service_server::ExplorationService;
use exnav_proto::*;
use futures::stream::BoxStream;
use tonic::Status;

type Stream<T> = BoxStream<'static, Result<T, Status>>;

exnav_wire::serve! {
    impl ExplorationService for Explorer {
        type ExportStream = Stream<ExportResponse>;
        type ExportTokensStream = Stream<ExportTokensResponse>;
    }
    plain {
        get_session(GetSessionRequest) -> GetSessionResponse;
        list_bags(ListBagsRequest) -> ListBagsResponse;
        prune_bags(PruneBagsRequest) -> PruneBagsResponse;
        restore_bags(RestoreBagsRequest) -> RestoreBagsResponse;
        split_bag(SplitBagRequest) -> SplitBagResponse;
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
        create_session(CreateSessionRequest) -> CreateSessionResponse;
        fork_session(ForkSessionRequest) -> ForkSessionResponse;
        delete_session(DeleteSessionRequest) -> DeleteSessionResponse;
        next_examples(NextExamplesRequest) -> NextExamplesResponse;
        submit_labels(SubmitLabelsRequest) -> SubmitLabelsResponse;
        undo_label(UndoLabelRequest) -> UndoLabelResponse;
        list_sessions(ListSessionsRequest) -> ListSessionsResponse;
    }
}
