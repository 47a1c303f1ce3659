use exnav_proto::embedding_service_client::EmbeddingServiceClient;
use exnav_proto::embedding_service_server::EmbeddingService;
use exnav_proto::{EmbedRequest, EmbedResponse};
use exnav_server::Channel;
use tonic::{Code, Request, Response, Status};

/// A worker elsewhere, in the place of one in this process.
pub struct RemoteWorker(pub Channel);

#[tonic::async_trait]
impl EmbeddingService for RemoteWorker {
    async fn embed(
        &self,
        request: Request<EmbedRequest>,
    ) -> Result<Response<EmbedResponse>, Status> {
        // Whole texts' terms may take more room than the texts, and the worker is trusted.
        let mut client =
            EmbeddingServiceClient::new(self.0.clone()).max_decoding_message_size(usize::MAX);
        let request = request.into_inner();
        let response = match client.embed(request.clone()).await {
            // The worker may have just closed an aged connection, or gone away while others are left.
            Err(status) if status.code() == Code::Unavailable => client.embed(request).await,
            response => response,
        };
        Ok(Response::new(response?.into_inner()))
    }
}
