use exnav_proto::embedding_service_client::EmbeddingServiceClient;
use exnav_proto::embedding_service_server::EmbeddingService;
use exnav_proto::{EmbedRequest, EmbedResponse};
use exnav_server::Channel;
use exnav_wire::MESSAGE_BYTES;
use tonic::{Request, Response, Status};

/// A worker elsewhere, in the place of one in this process.
pub struct RemoteWorker(pub Channel);

#[tonic::async_trait]
impl EmbeddingService for RemoteWorker {
    async fn embed(
        &self,
        request: Request<EmbedRequest>,
    ) -> Result<Response<EmbedResponse>, Status> {
        let mut client =
            EmbeddingServiceClient::new(self.0.clone()).max_decoding_message_size(MESSAGE_BYTES);
        client
            .embed(request.into_inner())
            .await
            .map(|response| Response::new(response.into_inner()))
    }
}
