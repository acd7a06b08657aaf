//! An OpenID provider on loopback that publishes keys, and signs whatever a test asks for.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;

use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{Member, Sandbox, Server, with};

pub(crate) const PUBLIC_URL: &str = "https://memory.example.com";

pub(crate) struct MockProvider {
    pub(crate) issuer: String,
    /// The keys that it publishes. With none, it takes requests and never answers.
    pub(crate) published: Arc<Mutex<Option<Vec<Jwk>>>>,
    pub(crate) key: SigningKey,
}

pub(crate) struct SigningKey {
    id: &'static str,
    key: EncodingKey,
}

impl SigningKey {
    pub(crate) fn new(id: &'static str) -> Self {
        let pair = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).unwrap();
        Self { id, key: EncodingKey::from_ec_der(pair.to_pkcs8v1().unwrap().as_ref()) }
    }

    pub(crate) fn public(&self) -> Jwk {
        let mut key = Jwk::from_encoding_key(&self.key, Algorithm::ES256).unwrap();
        key.common.key_id = Some(self.id.to_owned());
        key
    }

    pub(crate) fn sign(&self, claims: &Value) -> String {
        let header = Header { kid: Some(self.id.to_owned()), ..Header::new(Algorithm::ES256) };
        jsonwebtoken::encode(&header, claims, &self.key).unwrap()
    }
}

impl MockProvider {
    /// A provider, which the sandbox's settings then name.
    pub(crate) fn of(sandbox: &Sandbox) -> Self {
        let (listener, key) = (TcpListener::bind("127.0.0.1:0").unwrap(), SigningKey::new("first"));
        let issuer = format!("http://{}", listener.local_addr().unwrap());
        let published = Arc::new(Mutex::new(Some(vec![key.public()])));
        let (own, keys) = (issuer.clone(), Arc::clone(&published));
        std::thread::spawn(move || {
            let mut unanswered = Vec::new();
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: Vec<String> = lines.take_while(|it| !it.is_empty()).collect();
                let body = match &*keys.lock() {
                    None => {
                        unanswered.push(stream);
                        continue;
                    }
                    Some(keys) if head.concat().contains("/keys") => json!({ "keys": keys }),
                    Some(_) => json!({ "issuer": own, "jwks_uri": format!("{own}/keys") }),
                };
                let _ = write!(stream, "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{body}");
            }
        });
        sandbox.text(&["config", "set", "oidc.issuer", &issuer]);
        sandbox.text(&["config", "set", "oidc.public_url", PUBLIC_URL]);
        Self { issuer, published, key }
    }

    /// Sound claims, with `changes`.
    pub(crate) fn claims(&self, changes: Value) -> Value {
        let exp = jsonwebtoken::get_current_timestamp() + 3600;
        with(
            json!({ "iss": self.issuer, "aud": PUBLIC_URL, "sub": "someone", "exp": exp }),
            changes,
        )
    }

    /// A person whose group has this role in an organisation, which is made if need be.
    pub(crate) fn member(
        &self,
        sandbox: &Sandbox,
        server: &Server,
        org: &str,
        role: &str,
    ) -> Member {
        sandbox.run(&["org", "create", org]);
        let group = format!("{org}-{role}");
        sandbox.text(&[
            "config",
            "set",
            &format!("oidc.orgs.{org}.{role}s"),
            &format!("group:{group}"),
        ]);
        let token = self.key.sign(&self.claims(json!({ "sub": group, "groups": [group] })));
        Member { url: server.url.clone(), token, project: "shop" }
    }
}
