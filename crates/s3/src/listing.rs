//! Keeps one odd key from failing a whole listing.
//!
//! S3 allows keys such as `a//b`. `object_store` has no name for them, and gives up on any page of a listing that
//! holds one. So they are taken out of each page before it gets there.

use async_trait::async_trait;
use bytes::Bytes;
use object_store::ClientOptions;
use object_store::client::{
    HttpClient, HttpConnector, HttpError, HttpRequest, HttpResponse, HttpService, ReqwestConnector,
};
use object_store::path::Path;
use regex::{Captures, Regex};
use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

/// The keys that have been taken out.
#[derive(Clone, Debug, Default)]
pub(crate) struct OddKeys(Arc<Mutex<BTreeSet<String>>>);

impl OddKeys {
    pub fn take(&self) -> BTreeSet<String> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// A page of a listing, without its odd keys.
    fn sift(&self, page: &str) -> String {
        static ENTRY: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new("(?s)<Contents>.*?<Key>(.*?)</Key>.*?</Contents>")
                .expect("the pattern is valid")
        });
        let keep_or_take = |entry: &Captures| match quick_xml::escape::unescape(&entry[1]) {
            Ok(key) if Path::parse(&key).is_err() => {
                self.0
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .insert(key.into());
                String::new()
            }
            _ => entry[0].to_owned(),
        };
        ENTRY.replace_all(page, keep_or_take).into()
    }
}

impl HttpConnector for OddKeys {
    fn connect(&self, options: &ClientOptions) -> object_store::Result<HttpClient> {
        let client = ReqwestConnector::default().connect(options)?;
        Ok(HttpClient::new(Sifting {
            client,
            odd_keys: self.clone(),
        }))
    }
}

#[derive(Debug)]
struct Sifting {
    client: HttpClient,
    odd_keys: OddKeys,
}

#[async_trait]
impl HttpService for Sifting {
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        let is_listing = request
            .uri()
            .query()
            .is_some_and(|query| query.contains("list-type=2"));
        let response = self.client.execute(request).await?;
        if !is_listing {
            return Ok(response);
        }
        let (parts, body) = response.into_parts();
        let page = self
            .odd_keys
            .sift(&String::from_utf8_lossy(&body.bytes().await?));
        Ok(HttpResponse::from_parts(parts, Bytes::from(page).into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odd_keys_leave_a_page_and_the_rest_stays() {
        let page = |keys: &[&str]| {
            let entries: String = keys
                .iter()
                .map(|key| format!("<Contents><Key>{key}</Key><Size>1</Size></Contents>"))
                .collect();
            format!(
                "<ListBucketResult>{entries}<NextContinuationToken>a//b</NextContinuationToken></ListBucketResult>"
            )
        };
        let odd_keys = OddKeys::default();
        let sifted = odd_keys.sift(&page(&["a/b", "R&amp;D//c", "folder/", "d/../e"]));
        assert_eq!(sifted, page(&["a/b", "folder/"]));
        assert_eq!(Vec::from_iter(odd_keys.take()), ["R&D//c", "d/../e"]);
    }
}
