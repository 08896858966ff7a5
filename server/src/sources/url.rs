//! A source or a target as one word of a command line: a database's URL, a file or a folder.

use std::fs::File;
use std::io::Read;

use percent_encoding::percent_decode_str;
use reqwest::Url;

use super::address::Tls;
use super::{Endpoint, Fallible, System};

const SQLITE_MAGIC: &[u8; 16] = b"SQLite format 3\0";

impl Endpoint {
    /// No message repeats a URL, which can hold a password.
    pub fn parse(text: &str) -> Fallible<Self> {
        let at = |system, path: &str| Self {
            system: Some(system),
            path: Some(path.to_owned()),
            ..Self::default()
        };
        let text = text.strip_prefix("jdbc:").unwrap_or(text);
        if let Some(path) = text.strip_prefix("sqlite://").or(text.strip_prefix("sqlite:")) {
            return Ok(at(System::Sqlite, path));
        }
        if !text.contains("://") {
            return Ok(at(if is_sqlite(text) { System::Sqlite } else { System::Files }, text));
        }
        let url = Url::parse(text).map_err(|cause| {
            format!("it is no URL with one host: {cause}. Percent-encode any / ? # or @ in a password")
        })?;
        let decoded = |part: &str| {
            Some(percent_decode_str(part).decode_utf8_lossy().into_owned()).filter(|it| !it.is_empty())
        };
        let system = match url.scheme() {
            "postgres" | "postgresql" => System::Postgresql,
            "mysql" | "mariadb" => System::Mysql,
            "mongodb" => System::Mongodb,
            "hive" | "hive2" => System::Hive,
            "file" => return Self::parse(&decoded(url.path()).unwrap_or_default()),
            _ => {
                return Err(
                    "a URL starts with postgresql, mysql, mariadb, sqlite, mongodb or hive".to_owned()
                );
            }
        };
        let mut endpoint = Self {
            system: Some(system),
            host: url.host_str().map(|host| host.trim_matches(['[', ']']).to_owned()),
            port: url.port(),
            database: decoded(url.path().trim_start_matches('/')),
            user: decoded(url.username()),
            password: url.password().and_then(decoded),
            ..Self::default()
        };
        url.query_pairs().try_for_each(|(name, value)| endpoint.set(&name, value.into_owned()))?;
        Ok(endpoint)
    }

    /// Takes each system's own name for a setting, as well as the name in a check's file.
    fn set(&mut self, name: &str, value: String) -> Fallible<()> {
        match (name.to_ascii_lowercase().as_str(), value.to_ascii_lowercase().as_str()) {
            ("tls" | "ssl" | "sslmode" | "ssl-mode", mode) => {
                self.tls = Some(match mode {
                    "off" | "false" | "disable" | "disabled" => Tls::Off,
                    "unverified" | "require" | "required" => Tls::Unverified,
                    "verify" | "true" | "verify-full" | "verify_identity" => Tls::Verify,
                    _ => return Err(format!("`{name}` is verify, unverified or off")),
                });
            }
            ("cafile" | "sslrootcert" | "ssl-ca" | "tlscafile", _) => {
                let text = std::fs::read_to_string(&value);
                self.ca_certificate = Some(text.map_err(|cause| format!("cannot read {value}: {cause}"))?);
            }
            ("user", _) => self.user = Some(value),
            ("password", _) => self.password = Some(value),
            ("passwordenv", _) => self.password_env = Some(value),
            ("authdatabase" | "authsource", _) => self.auth_database = Some(value),
            ("nosasl", truth) => self.no_sasl = Some(truth != "false"),
            // A host is always the one that is asked.
            ("directconnection", "true") => {}
            _ => {
                return Err(
                    "a URL takes only tls, caFile, user, password, passwordEnv, authDatabase and noSasl"
                        .to_owned(),
                );
            }
        }
        Ok(())
    }
}

fn is_sqlite(path: &str) -> bool {
    let mut start = [0; SQLITE_MAGIC.len()];
    std::path::Path::new(path).is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *SQLITE_MAGIC
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::Endpoint;

    #[test]
    fn a_url_gives_what_a_checks_file_would_say() {
        for (url, expected) in [
            (
                "postgres://a%40b:p%2Fw@[::1]:5433/the%20bank?sslmode=require",
                json!({"system": "POSTGRESQL", "host": "::1", "port": 5433, "database": "the bank", "user": "a@b", "password": "p/w", "tls": "UNVERIFIED"}),
            ),
            (
                "jdbc:mariadb://db/?user=a&passwordEnv=SECRET",
                json!({"system": "MYSQL", "host": "db", "user": "a", "passwordEnv": "SECRET"}),
            ),
            (
                "mongodb://db/bank?authSource=users&tls=false",
                json!({"system": "MONGODB", "host": "db", "database": "bank", "authDatabase": "users", "tls": "OFF"}),
            ),
            ("sqlite:///data/a.db", json!({"system": "SQLITE", "path": "/data/a.db"})),
            ("file:///two%20words", json!({"system": "FILES", "path": "/two words"})),
        ] {
            let mut found = serde_json::to_value(Endpoint::parse(url).unwrap()).unwrap();
            found.as_object_mut().unwrap().retain(|_, value| *value != Value::Null);
            assert_eq!(found, expected);
        }
    }

    #[test]
    fn no_refusal_repeats_a_password() {
        for url in [
            "oracle://a:tunafish@db",
            "mysql://a:tuna/fish@db",
            "mysql://a:1?tunafish@db",
            "mongodb://a:tunafish@x:1,y:2/z",
        ] {
            assert!(
                Endpoint::parse(url).is_err_and(|cause| !cause.contains("tuna") && !cause.contains("fish")),
                "{url}"
            );
        }
    }
}
