//! Makes a database URL check the server's certificate wherever libpq would.

use crate::{Error, Result};
use url::Url;

/// The spellings that sqlx takes for each setting.
const MODE: &[&str] = &["sslmode", "ssl-mode"];
const ROOT: &[&str] = &["sslrootcert", "ssl-root-cert", "ssl-ca"];

/// What applies where the URL is silent.
#[derive(Default)]
struct Defaults {
    mode: Option<String>,
    root: Option<String>,
}

pub(crate) fn with_libpq_checks(url: &str) -> Result<String> {
    let url = Url::parse(url)
        .map_err(|error| Error::Unusable(format!("the database URL is malformed: {error}")))?;
    let own_root = std::env::home_dir()
        .map(|home| home.join(".postgresql/root.crt"))
        .filter(|path| path.exists());
    let defaults = Defaults {
        mode: std::env::var("PGSSLMODE").ok(),
        root: std::env::var("PGSSLROOTCERT")
            .ok()
            .or(own_root.map(|path| path.to_string_lossy().into())),
    };
    Ok(checked(url, defaults).into())
}

fn checked(mut url: Url, defaults: Defaults) -> Url {
    let given: Vec<(String, String)> = url.query_pairs().into_owned().collect();
    let setting = |names: &[&str]| {
        given
            .iter()
            .rfind(|(name, _)| names.contains(&name.as_str()))
            .map(|(_, value)| value.clone())
    };
    let Some(root) = setting(ROOT).or(defaults.root) else {
        return url;
    };
    let mode = setting(MODE)
        .or(defaults.mode)
        .unwrap_or_default()
        .to_lowercase();
    let checks = match (root.as_str(), mode.as_str()) {
        // sqlx always trusts the system's roots, and would look for a file of this name.
        ("system", _) => vec![("sslmode", "verify-full"), ("sslrootcert", "/dev/null")],
        (root, "require" | "verify-ca") => vec![("sslmode", "verify-ca"), ("sslrootcert", root)],
        (root, "verify-full") => vec![("sslrootcert", root)],
        _ => return url,
    };
    // Of two settings, the later counts.
    url.query_pairs_mut().extend_pairs(checks);
    url
}

#[cfg(test)]
mod tests {
    use super::*;
    use sqlx::postgres::{PgConnectOptions, PgSslMode};
    use std::assert_matches;

    fn mode(query: &str, defaults: Defaults) -> PgSslMode {
        let url = checked(
            Url::parse(&format!("postgres://db/exnav?{query}")).unwrap(),
            defaults,
        );
        url.as_str()
            .parse::<PgConnectOptions>()
            .unwrap()
            .get_ssl_mode()
    }

    #[test]
    fn a_root_certificate_is_used_wherever_tls_is_required() {
        let none = Defaults::default;
        assert_matches!(mode("sslmode=require", none()), PgSslMode::Require);
        assert_matches!(
            mode("sslmode=require&sslrootcert=a.pem", none()),
            PgSslMode::VerifyCa
        );
        assert_matches!(
            mode("sslmode=verify-full&sslrootcert=a.pem", none()),
            PgSslMode::VerifyFull
        );
        assert_matches!(mode("sslrootcert=system", none()), PgSslMode::VerifyFull);
        assert_matches!(
            mode("sslmode=disable&sslrootcert=a.pem", none()),
            PgSslMode::Disable
        );
        let variables = Defaults {
            mode: Some("require".into()),
            root: Some("a.pem".into()),
        };
        assert_matches!(mode("", variables), PgSslMode::VerifyCa);
    }
}
