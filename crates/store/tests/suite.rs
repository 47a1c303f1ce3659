//! One suite for both stores. `tests/services.sh` starts the servers that the second needs.

use exnav_item::{Ids, failure};
use exnav_store::*;
use sqlx::{AssertSqlSafe, Connection};
use std::assert_matches;
use std::time::Duration;

const LEASE: Duration = Duration::from_secs(60);

struct Fixture {
    store: Store,
    location: Location,
    corpus: i64,
    _folder: tempfile::TempDir,
}

async fn fixture(clustered: bool) -> Fixture {
    let folder = tempfile::tempdir().unwrap();
    let mut location = Location {
        data_dir: folder.path().join("a folder?"),
        ..Default::default()
    };
    if clustered {
        let server = std::env::var("TEST_POSTGRES").expect("run tests/services.sh");
        let name = format!("t{}", uuid::Uuid::new_v4().simple());
        let mut connection = sqlx::PgConnection::connect(&format!("{server}/postgres"))
            .await
            .unwrap();
        sqlx::query(AssertSqlSafe(format!("CREATE DATABASE {name}")))
            .execute(&mut connection)
            .await
            .unwrap();
        (location.database_url, location.blob_url) = (
            Some(format!("{server}/{name}")),
            Some("s3://exnav/suite".into()),
        );
    }
    // Replicas may start together.
    let store = futures::future::try_join_all((0..3).map(|_| Store::open(&location)))
        .await
        .unwrap()
        .remove(0);
    Fixture {
        corpus: store
            .create_corpus("c", &Profile::default())
            .await
            .unwrap()
            .number,
        store,
        location,
        _folder: folder,
    }
}

macro_rules! for_both_stores {
    ($($test:ident),* $(,)?) => {
        mod sqlite {
            $(#[tokio::test(flavor = "multi_thread")]
            async fn $test() {
                super::$test(super::fixture(false).await).await;
            })*
        }
        mod postgres {
            $(#[tokio::test(flavor = "multi_thread")]
            #[ignore = "needs PostgreSQL and an S3 server: see tests/services.sh"]
            async fn $test() {
                super::$test(super::fixture(true).await).await;
            })*
        }
    };
}

for_both_stores!(
    a_job_goes_from_shards_to_an_index,
    a_replaced_item_keeps_its_key,
    items_may_swap_their_ids,
    a_queued_shard_cannot_bring_back_a_deleted_item,
    an_item_that_comes_back_gets_its_key_again,
    staging_a_stretch_twice_changes_nothing,
    a_postponed_task_waits_and_its_job_says_why,
    a_stale_lease_cannot_commit,
    a_cancelled_job_drops_its_shards,
    each_position_of_a_log_is_written_once,
    deleting_a_corpus_takes_everything_with_it,
    only_unreferenced_blobs_are_collected,
    a_newer_format_is_refused,
);

impl Fixture {
    async fn stage(&self, size: usize) -> Job {
        let job = self.store.start_job(self.corpus, "", size).await.unwrap();
        let blob = self.store.blobs.put("shard", vec![1]).await.unwrap();
        self.store
            .stage(
                &job,
                0,
                &Stretch {
                    shard: Some((blob, size)),
                    ..Default::default()
                },
            )
            .await
            .unwrap();
        self.store.seal(&job).await.unwrap();
        job
    }

    async fn lease(&self) -> Task {
        self.store.lease(None, LEASE).await.unwrap().unwrap()
    }

    async fn embedded(&self, texts: &[(&str, &str)]) -> Embedded {
        let item = |(slot, &(id, text)): (usize, &(&str, &str))| NewItem {
            slot,
            id: id.into(),
            text: text.into(),
            ..Default::default()
        };
        let segment_blob = Some(self.store.blobs.put("segment", vec![2]).await.unwrap());
        Embedded {
            segment_blob,
            items: texts.iter().enumerate().map(item).collect(),
            ..Default::default()
        }
    }

    async fn ingest(&self, texts: &[(&str, &str)]) -> Job {
        let job = self.stage(texts.len()).await;
        self.store
            .commit_shard(&self.lease().await, &self.embedded(texts).await)
            .await
            .unwrap();
        let index_blob = Some(self.store.blobs.put("index", vec![3]).await.unwrap());
        let changes = self.store.corpus("c").await.unwrap().changes;
        self.store
            .publish(
                &self.lease().await,
                Publication {
                    index_blob,
                    size: texts.len(),
                    changes,
                    compacted: Vec::new(),
                },
            )
            .await
            .unwrap();
        self.store.job(&job.id).await.unwrap()
    }
}

async fn a_job_goes_from_shards_to_an_index(f: Fixture) {
    let job = f
        .ingest(&[("007", "it's \"quoted\"; -- $1"), ("7", "東京")])
        .await;
    assert_eq!((job.state, job.total, job.ingested), (JobState::Done, 2, 2));
    let reopened = Store::open(&f.location).await.unwrap();
    let items = reopened.items(f.corpus, &[1, 9, 0]).await.unwrap();
    assert_eq!(
        items
            .iter()
            .map(|item| item.as_ref().map(|item| &*item.text))
            .collect::<Vec<_>>(),
        [Some("東京"), None, Some("it's \"quoted\"; -- $1")]
    );
    assert_eq!(
        reopened
            .look_up(f.corpus, &["007", "8", "a\0"])
            .await
            .unwrap()
            .into_keys()
            .collect::<Vec<_>>(),
        ["007"]
    );
    assert_eq!(
        reopened
            .blobs
            .map(&reopened.corpus("c").await.unwrap().index_blob.unwrap())
            .await
            .unwrap()[..],
        [3]
    );
    assert_matches!(
        reopened.create_corpus("c", &Profile::default()).await,
        Err(Error::AlreadyExists(_))
    );
    assert_eq!(reopened.queue_depth(None).await.unwrap(), 0);
}

async fn a_replaced_item_keeps_its_key(f: Fixture) {
    f.ingest(&[("a", "old"), ("b", "kept")]).await;
    f.ingest(&[("a", "new")]).await;
    assert_eq!(
        f.store.items(f.corpus, &[0]).await.unwrap()[0]
            .as_ref()
            .unwrap()
            .text,
        "new"
    );
    assert_eq!(f.store.places(f.corpus).await.unwrap(), [(1, 1), (2, 0)]);
}

async fn items_may_swap_their_ids(f: Fixture) {
    f.ingest(&[("a", "first"), ("b", "second")]).await;
    let job = f.store.start_job(f.corpus, "", 0).await.unwrap();
    f.store
        .rename_items(&job, &[(0, "b".into()), (1, "a".into())], |profile| {
            profile.ids = Ids::RowNumbers
        })
        .await
        .unwrap();
    let found = f.store.look_up(f.corpus, &["a", "b"]).await.unwrap();
    assert_eq!([found["a"].0, found["b"].0], [1, 0]);
    assert_eq!(
        f.store.corpus("c").await.unwrap().profile.ids,
        Ids::RowNumbers
    );
}

async fn a_queued_shard_cannot_bring_back_a_deleted_item(f: Fixture) {
    f.stage(2).await;
    f.store.withdraw(f.corpus, &["a", "b"]).await.unwrap();
    f.stage(1).await;
    for shard in [
        &[("a", "deleted"), ("b", "deleted")][..],
        &[("b", "added again")],
    ] {
        f.store
            .commit_shard(&f.lease().await, &f.embedded(shard).await)
            .await
            .unwrap();
    }
    assert_eq!(
        f.store
            .look_up(f.corpus, &["a", "b"])
            .await
            .unwrap()
            .into_keys()
            .collect::<Vec<_>>(),
        ["b"]
    );
}

async fn an_item_that_comes_back_gets_its_key_again(f: Fixture) {
    f.ingest(&[("a", "first"), ("b", "second"), ("c", "third")])
        .await;
    let session = f
        .store
        .create_session(f.corpus, "", "", &0, None)
        .await
        .unwrap();
    let job = f.store.start_job(f.corpus, "", 0).await.unwrap();
    f.store.remove_items(&job, &[0, 1], true).await.unwrap();
    assert_eq!(
        f.store
            .departed_with_ids(f.corpus, &["b", "c"])
            .await
            .unwrap()[0]
            .key,
        1
    );

    let back = |key, id: &str, hash| Return {
        key,
        id: id.into(),
        hash,
    };
    let stretch = Stretch {
        shard: Some((f.store.blobs.put("shard", vec![1]).await.unwrap(), 2)),
        // The second is not the item that arrives under its id.
        returns: vec![back(0, "renamed", 0), back(1, "b", 99)],
        ..Default::default()
    };
    f.store.stage(&job, 0, &stretch).await.unwrap();
    let embedded = f.embedded(&[("renamed", "first"), ("b", "another")]).await;
    f.store
        .commit_shard(&f.lease().await, &embedded)
        .await
        .unwrap();
    let found = f.store.look_up(f.corpus, &["renamed", "b"]).await.unwrap();
    assert_eq!([found["renamed"].0, found["b"].0], [0, 4]);
    assert_eq!(f.store.departed(f.corpus).await.unwrap().len(), 1);
    f.store.delete_session(&session).await.unwrap();
    assert_eq!(f.store.departed(f.corpus).await.unwrap(), []);
}

async fn staging_a_stretch_twice_changes_nothing(f: Fixture) {
    f.ingest(&[("a", "text")]).await;
    let job = f.store.start_job(f.corpus, "", 0).await.unwrap();
    let metadata = exnav_item::Metadata::from([("tag".into(), "new".into())]);
    let stretch = Stretch {
        shard: Some(("blob".into(), 2)),
        updates: vec![Update {
            key: 0,
            hash: 1,
            content_hash: 2,
            metadata: metadata.clone(),
        }],
        ..Default::default()
    };
    for _ in 0..2 {
        f.store.stage(&job, 0, &stretch).await.unwrap();
    }
    let job = f.store.job(&job.id).await.unwrap();
    assert_eq!((job.total, job.unchanged, job.updated), (3, 1, 1));
    assert_eq!(f.store.queue_depth(None).await.unwrap(), 1);
    let item = f
        .store
        .items(f.corpus, &[0])
        .await
        .unwrap()
        .remove(0)
        .unwrap();
    assert_eq!(
        (item.text.as_str(), item.metadata, item.place),
        ("text", metadata, 0)
    );
}

async fn a_postponed_task_waits_and_its_job_says_why(f: Fixture) {
    let [waiting, going_on] = [f.stage(1).await, f.stage(1).await];
    f.store
        .postpone(&f.lease().await, LEASE, 1, "the disk is full")
        .await
        .unwrap();
    f.store
        .postpone(&f.lease().await, Duration::ZERO, 1, "the disk is full")
        .await
        .unwrap();
    let task = f.lease().await;
    assert_eq!((task.attempts, task.setbacks), (1, 1));
    assert_eq!(f.store.lease(None, LEASE).await.unwrap(), None);
    f.store
        .commit_shard(&task, &f.embedded(&[("a", "text")]).await)
        .await
        .unwrap();
    assert_eq!(
        f.store.job(&waiting.id).await.unwrap().error,
        "the disk is full"
    );
    assert_eq!(f.store.job(&going_on.id).await.unwrap().error, "");
}

async fn a_stale_lease_cannot_commit(f: Fixture) {
    let job = f.stage(1).await;
    let stalled = f.store.lease(None, Duration::ZERO).await.unwrap().unwrap();
    tokio::time::sleep(Duration::from_millis(5)).await;
    let successor = f.lease().await;
    assert_eq!(
        (
            successor.attempts,
            f.store.lease(None, LEASE).await.unwrap()
        ),
        (2, None)
    );
    assert_matches!(
        f.store
            .commit_shard(&stalled, &f.embedded(&[("a", "stale")]).await)
            .await,
        Err(Error::Superseded)
    );
    assert_matches!(
        f.store.abandon(&stalled, "late").await,
        Err(Error::Superseded)
    );
    f.store
        .commit_shard(&successor, &f.embedded(&[("a", "fresh")]).await)
        .await
        .unwrap();
    assert_eq!(
        f.store.items(f.corpus, &[0]).await.unwrap()[0]
            .as_ref()
            .unwrap()
            .text,
        "fresh"
    );
    assert_eq!(f.store.job(&job.id).await.unwrap().ingested, 1);
}

async fn a_cancelled_job_drops_its_shards(f: Fixture) {
    let job = f.stage(1).await;
    let task = f.lease().await;
    f.store.stop_job(&job, None).await.unwrap();
    assert_matches!(
        f.store.commit_shard(&task, &Embedded::default()).await,
        Err(Error::Superseded)
    );
    assert_eq!(
        (
            f.store.job(&job.id).await.unwrap().state,
            f.store.queue_depth(None).await.unwrap()
        ),
        (JobState::Cancelled, 0)
    );

    let orphan = f.store.start_job(f.corpus, "file", 1).await.unwrap();
    let failure = failure("a\0", "why");
    f.store
        .stage(
            &orphan,
            0,
            &Stretch {
                failures: vec![failure.clone()],
                ..Default::default()
            },
        )
        .await
        .unwrap();
    tokio::time::sleep(Duration::from_millis(5)).await;
    f.store.fail_orphaned_jobs(Duration::ZERO).await.unwrap();
    assert_eq!(
        f.store.jobs(f.corpus, "", 1).await.unwrap()[0].state,
        JobState::Failed
    );
    assert_eq!(
        f.store.failures(&orphan.id, 0, 10).await.unwrap(),
        [failure]
    );
}

async fn each_position_of_a_log_is_written_once(f: Fixture) {
    let id = f
        .store
        .create_session(f.corpus, "name", "", &"settings", None)
        .await
        .unwrap();
    let other_replica = Store::open(&f.location).await.unwrap();
    let writer = async |number: usize| {
        let store = [&f.store, &other_replica][number % 2];
        while let Err(error) = store
            .append(
                &id,
                store.log::<usize>(&id, 0).await.unwrap().entries.len(),
                &number,
            )
            .await
        {
            assert_matches!(error, Error::Superseded);
        }
    };
    futures::future::join_all((0..20).map(writer)).await;
    let fork = f
        .store
        .create_session(f.corpus, "fork", "", &"settings", Some(&id))
        .await
        .unwrap();
    f.store.delete_session(&id).await.unwrap();
    let mut entries = f.store.log::<usize>(&fork, 0).await.unwrap().entries;
    entries.sort_unstable();
    assert_eq!(entries, (0..20).collect::<Vec<_>>());
    assert_matches!(
        f.store.append(&id, 0, &0).await,
        Err(Error::NotFound { .. })
    );
}

async fn deleting_a_corpus_takes_everything_with_it(f: Fixture) {
    let job = f.ingest(&[("a", "text")]).await;
    let session = f
        .store
        .create_session(f.corpus, "", "", &0, None)
        .await
        .unwrap();
    let blob = f.store.segments(f.corpus).await.unwrap().remove(0).blob;
    f.store.delete_corpus("c").await.unwrap();
    assert_matches!(f.store.job(&job.id).await, Err(Error::NotFound { .. }));
    assert_matches!(
        f.store.log::<u8>(&session, 0).await,
        Err(Error::NotFound { .. })
    );
    assert!(
        f.store.blobs.map(&blob).await.is_err()
            && f.store.places(f.corpus).await.unwrap().is_empty()
    );
    assert_ne!(
        f.store
            .create_corpus("c", &Profile::default())
            .await
            .unwrap()
            .number,
        f.corpus
    );
}

async fn only_unreferenced_blobs_are_collected(f: Fixture) {
    f.ingest(&[("a", "text")]).await;
    let stray = f.store.blobs.put("segment", vec![9]).await.unwrap();
    assert_eq!(
        f.store
            .collect_garbage(Duration::from_secs(60))
            .await
            .unwrap(),
        0
    );
    tokio::time::sleep(Duration::from_millis(1100)).await;
    assert_eq!(f.store.collect_garbage(Duration::ZERO).await.unwrap(), 1);
    assert!(f.store.blobs.map(&stray).await.is_err());
    f.store
        .blobs
        .map(&f.store.segments(f.corpus).await.unwrap()[0].blob)
        .await
        .unwrap();
}

async fn a_newer_format_is_refused(f: Fixture) {
    let file = url::Url::from_file_path(f.location.data_dir.join("catalog.sqlite")).unwrap();
    let url = f
        .location
        .database_url
        .clone()
        .unwrap_or(format!("sqlite://{}", file.path()));
    let mut connection = sqlx::AnyConnection::connect(&url).await.unwrap();
    let later = "INSERT INTO _sqlx_migrations SELECT 99, description, installed_on, success, checksum, 0 FROM _sqlx_migrations LIMIT 1";
    sqlx::query(later).execute(&mut connection).await.unwrap();
    assert!(
        Store::open(&f.location)
            .await
            .err()
            .unwrap()
            .to_string()
            .contains("format version 99")
    );
}
