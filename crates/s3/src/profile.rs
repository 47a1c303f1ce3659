//! `AWS_PROFILE`, which `object_store` leaves to its callers.

use async_trait::async_trait;
use object_store::CredentialProvider;
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey, AwsCredential};
use reqsign::aws::{Credential, DefaultCredentialProvider, SharedConfig};
use reqsign::{Context, ProvideCredential, SigningCredential};
use std::sync::Arc;
use tokio::sync::Mutex;

/// Takes from the named profile whatever the other variables do not say, as AWS's own tools do.
pub(crate) async fn apply(mut builder: AmazonS3Builder) -> Result<AmazonS3Builder, String> {
    let Some(name) = std::env::var("AWS_PROFILE")
        .ok()
        .filter(|name| !name.is_empty())
    else {
        return Ok(builder);
    };
    let context = reqsign::default_context();
    let profile = SharedConfig::new()
        .load(&context)
        .await
        .map_err(|error| complaint(&name, error))?;
    for (key, value) in [
        (AmazonS3ConfigKey::Region, profile.region()),
        (AmazonS3ConfigKey::Endpoint, profile.endpoint_url()),
    ] {
        if let (None, Some(value)) = (builder.get_config_value(&key), value) {
            builder = builder.with_config(key, value);
        }
    }
    if builder
        .get_config_value(&AmazonS3ConfigKey::AccessKeyId)
        .is_some()
    {
        return Ok(builder);
    }
    // A mistyped profile must not fall back to the machine's own role.
    let source = DefaultCredentialProvider::builder()
        .no_ecs()
        .no_imds()
        .build();
    let keys = ProfileKeys {
        name,
        context,
        source,
        latest: Mutex::default(),
    };
    keys.current().await?;
    Ok(builder.with_credentials(Arc::new(keys)))
}

fn complaint(profile: &str, cause: impl std::fmt::Display) -> String {
    format!("cannot use AWS_PROFILE {profile:?}: {cause}")
}

/// A profile's keys, fetched again when they expire.
#[derive(Debug)]
struct ProfileKeys {
    name: String,
    context: Context,
    source: DefaultCredentialProvider,
    latest: Mutex<Option<Credential>>,
}

impl ProfileKeys {
    async fn current(&self) -> Result<Credential, String> {
        let mut latest = self.latest.lock().await;
        if !latest.as_ref().is_some_and(Credential::is_valid) {
            let fetched = self.source.provide_credential(&self.context).await;
            *latest = fetched.map_err(|error| complaint(&self.name, error))?;
        }
        latest
            .clone()
            .ok_or_else(|| complaint(&self.name, "no profile of that name gives credentials"))
    }
}

#[async_trait]
impl CredentialProvider for ProfileKeys {
    type Credential = AwsCredential;

    async fn get_credential(&self) -> object_store::Result<Arc<AwsCredential>> {
        let keys = self
            .current()
            .await
            .map_err(|cause| object_store::Error::Generic {
                store: "S3",
                source: cause.into(),
            })?;
        Ok(Arc::new(AwsCredential {
            key_id: keys.access_key_id,
            secret_key: keys.secret_access_key,
            token: keys.session_token,
        }))
    }
}
