use super::{Stream, labels};
use crate::export::{Exporter, Judgement};
use crate::live::Live;
use crate::{Explorer, compute};
use exnav_index::{Key, Row};
use exnav_item::Kind;
use exnav_learn::{self as learn};
use exnav_proto::*;
use exnav_wire::{Error, Result, known};
use futures::StreamExt;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

const EXPORT_BATCH: usize = 4096;
const EXPORT_CHUNK: usize = 1 << 20;

fn judgements(live: &Live, of_labels: bool) -> Vec<(Key, Judgement)> {
    let session = &live.exploration;
    let labelled = |(row, label): (Row, &learn::Label)| {
        (
            row,
            label
                .verdict
                .relevant()
                .map_or_else(|| session.probabilities(&[row])[0], f32::from),
        )
    };
    let rows: Vec<_> = match of_labels {
        true => session.labels().into_iter().map(labelled).collect(),
        false => session
            .results()
            .iter()
            .map(|result| (result.row, result.probability))
            .collect(),
    };
    let judgement = |probability, label: &learn::Label| Judgement {
        probability,
        verdict: label.verdict.relevant().map_or("skip", |relevant| {
            if relevant { "relevant" } else { "irrelevant" }
        }),
        author: label.author.clone(),
        failed_groups: labels::failed_groups(&live.session.settings, label).join(";"),
    };
    let judge = |row, probability| {
        session.label_on(row).map_or(
            Judgement {
                probability,
                ..Default::default()
            },
            |label| judgement(probability, label),
        )
    };
    rows.into_iter()
        .map(|(row, probability)| (live.loaded.index.key(row), judge(row, probability)))
        .collect()
}

impl Explorer {
    pub(super) async fn export(&self, request: ExportRequest) -> Result<Stream<ExportResponse>> {
        let format = known("format", request.format)?;
        let live = self.sessions.open(&request.session_id).await?;
        let rows = compute(|| judgements(&live, request.labels));
        let has_groups = !live.session.settings.group_names.is_empty();
        let store = self.store.clone();
        let corpus = self.store.corpus_numbered(live.session.corpus).await?;
        let (sender, receiver) = mpsc::channel(4);
        tokio::spawn(async move {
            let unwritable = |error| Error::Internal(format!("cannot write the export: {error}"));
            let send = async |bytes: Vec<u8>| {
                for chunk in bytes.chunks(EXPORT_CHUNK) {
                    sender
                        .send(Ok(ExportResponse { data: chunk.into() }))
                        .await
                        .map_err(|_| tonic::Status::cancelled("the caller left"))?;
                }
                Ok::<_, Error>(())
            };
            let write = async {
                let (mut exporter, start) = Exporter::new(
                    format,
                    has_groups,
                    corpus.profile.kind == Kind::Texts,
                    corpus.profile.columns,
                )
                .map_err(unwritable)?;
                send(start).await?;
                for rows in rows.chunks(EXPORT_BATCH) {
                    let items = store
                        .items(
                            corpus.number,
                            &rows.iter().map(|(key, _)| *key).collect::<Vec<_>>(),
                        )
                        .await?;
                    let batch: Vec<_> = items
                        .into_iter()
                        .zip(rows)
                        .filter_map(|(item, (_, judgement))| Some((item?, judgement)))
                        .collect();
                    send(compute(|| exporter.write(&batch)).map_err(unwritable)?).await?;
                }
                send(exporter.finish().map_err(unwritable)?).await
            };
            if let Err(error) = write.await {
                sender.send(Err(error.into())).await.ok();
            }
        });
        Ok(ReceiverStream::new(receiver).boxed())
    }
}
