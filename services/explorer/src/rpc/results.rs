use super::{Stream, labels};
use crate::export::{Exporter, Judgement};
use crate::live::Live;
use crate::{Explorer, compute};
use exnav_learn::{self as learn, Key, Ranked, Row};
use exnav_proto::*;
use exnav_store::Kind;
use exnav_wire::{Error, Page, Result, known, listed_item};
use futures::StreamExt;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

const EXPORT_BATCH: usize = 4096;
const EXPORT_CHUNK: usize = 1 << 20;

/// A place in the ranking, which keeps its meaning in a new index.
fn rank(live: &Live, result: &Ranked) -> u64 {
    u64::from(!result.probability.to_bits()) << 32 | u64::from(live.loaded.index.key(result.row))
}

fn judgements(live: &Live, of_labels: bool) -> Vec<(Key, Judgement)> {
    let session = &live.exploration;
    let labelled = |(row, label): (Row, &learn::Label)| {
        (row, label.verdict.relevant().map_or_else(|| session.probabilities(&[row])[0], f32::from))
    };
    let rows: Vec<_> = match of_labels {
        true => session.labels().into_iter().map(labelled).collect(),
        false => session.results().iter().map(|result| (result.row, result.probability)).collect(),
    };
    let judgement = |probability, label: &learn::Label| Judgement {
        probability,
        verdict: label.verdict.relevant().map_or("skip", |relevant| if relevant { "relevant" } else { "irrelevant" }),
        author: label.author.clone(),
        failed_groups: labels::failed_groups(&live.session.settings, label).join(";"),
    };
    let judge = |row, probability| {
        session
            .label_on(row)
            .map_or(Judgement { probability, ..Default::default() }, |label| judgement(probability, label))
    };
    rows.into_iter().map(|(row, probability)| (live.loaded.index.key(row), judge(row, probability))).collect()
}

impl Explorer {
    pub(super) async fn list_results(&self, request: ListResultsRequest) -> Result<ListResultsResponse> {
        let mut page = Page::<u64>::new(request.page_size, &request.page_token)?;
        let live = self.sessions.open(&request.session_id).await?;
        let all = compute(|| live.exploration.results());
        let start = all.partition_point(|result| Some(rank(&live, result)) <= page.after);
        let mut listed: Vec<_> = all[start..].iter().take(page.size + 1).copied().collect();
        let items = live.items(listed.iter().map(|result| result.row).collect::<Vec<_>>()).await?;
        let ranked = |(result, item): (&Ranked, Option<exnav_store::Item>)| RankedItem {
            item: item.map(listed_item),
            probability: result.probability,
            verdict: labels::verdict(live.exploration.verdict(result.row)),
        };
        let mut results: Vec<_> = listed.iter().zip(items).map(ranked).collect();
        page.size = page.size.min(super::fitting(&results));
        let next_page_token = page.cut(&mut listed, |last| rank(&live, last));
        results.truncate(listed.len());
        results.retain(|result| result.item.is_some());
        Ok(ListResultsResponse { results, next_page_token, total_size: all.len() as u64 })
    }

    pub(super) async fn export(&self, request: ExportRequest) -> Result<Stream<ExportResponse>> {
        let (format, live) = (known("format", request.format)?, self.sessions.open(&request.session_id).await?);
        let (rows, has_groups) =
            (compute(|| judgements(&live, request.labels)), !live.session.settings.group_names.is_empty());
        let (store, corpus) = (self.store.clone(), self.store.corpus_numbered(live.session.corpus).await?);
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
                let (mut exporter, start) =
                    Exporter::new(format, has_groups, corpus.profile.kind == Kind::Texts, corpus.profile.columns)
                        .map_err(unwritable)?;
                send(start).await?;
                for rows in rows.chunks(EXPORT_BATCH) {
                    let items =
                        store.items(corpus.number, &rows.iter().map(|(key, _)| *key).collect::<Vec<_>>()).await?;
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

    pub(super) async fn classify(&self, request: ClassifyRequest) -> Result<ClassifyResponse> {
        let corpus_id = self.sessions.open(&request.session_id).await?.session.corpus_id.clone();
        let outsiders = self.embed(&corpus_id, "contents", request.contents, false).await?;
        let live = self.sessions.open(&request.session_id).await?;
        Ok(ClassifyResponse { probabilities: compute(|| live.exploration.classify(&outsiders)) })
    }

    pub(super) async fn describe_results(&self, request: DescribeResultsRequest) -> Result<DescribeResultsResponse> {
        let live = self.sessions.open(&request.session_id).await?;
        if !live.loaded.index.is_table() {
            return Err(Error::Precondition("session_id: only the results of a table can be described in SQL".into()));
        }
        let description = compute(|| live.exploration.describe());
        let factors = description.factors.into_iter().map(|columns| Factor { columns }).collect();
        Ok(DescribeResultsResponse {
            where_clause: description.where_clause,
            agreement: description.agreement as f32,
            factors,
        })
    }
}
