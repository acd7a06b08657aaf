//! Access tokens from an OpenID provider.

use jsonwebtoken::{EncodingKey, Header};
use serde_json::{Value, json};

use crate::support::mock_provider::{MockProvider, PUBLIC_URL, SigningKey};
use crate::support::{Member, Sandbox, Server, eventually, exchange, fact};

fn team() -> (Sandbox, MockProvider, Server) {
    let sandbox = Sandbox::offline();
    let provider = MockProvider::of(&sandbox);
    sandbox.text(&["org", "create", "acme"]);
    sandbox.text(&["config", "set", "oidc.orgs.acme.members", "sub:someone"]);
    let server = sandbox.serve_http(&[]);
    (sandbox, provider, server)
}

fn holder(server: &Server, token: String) -> Member {
    Member { url: server.url.clone(), token, project: "shop" }
}

fn status(member: &Member) -> u16 {
    member.attempt("list_notes", &json!({})).0
}

#[test]
fn the_challenge_leads_to_metadata_that_names_the_provider() {
    let (_sandbox, provider, server) = team();
    for path in ["", "/mcp"] {
        let refused = exchange("POST", &format!("{}{path}", server.url), &[], "{}");
        let place = format!("/.well-known/oauth-protected-resource{path}");
        assert_eq!(
            refused.headers()["www-authenticate"],
            format!("Bearer resource_metadata=\"{PUBLIC_URL}{place}\"")
        );
        let metadata: Value = serde_json::from_str(server.get(&place).body()).unwrap();
        assert_eq!(metadata["resource"], format!("{PUBLIC_URL}{path}"));
        assert_eq!(metadata["authorization_servers"], json!([provider.issuer]));
    }
    let plain = Sandbox::offline();
    assert_eq!(plain.serve_http(&[]).get("/.well-known/oauth-protected-resource").status(), 404);
}

#[test]
fn each_bad_token_is_refused_with_its_cause_in_the_log() {
    let (_sandbox, provider, server) = team();
    let (now, sound) = (jsonwebtoken::get_current_timestamp(), provider.claims(json!({})));
    let signed = |changes| provider.key.sign(&provider.claims(changes));
    let good = signed(json!({}));
    let payload = good.split('.').nth(1).unwrap();
    let secret = EncodingKey::from_secret(b"shared").unwrap();
    for (token, cause) in [
        (signed(json!({ "aud": "https://other.example.com" })), "another audience"),
        (signed(json!({ "iss": "https://other.example.com" })), "another issuer"),
        (signed(json!({ "exp": now - 5 })), "has expired"),
        (signed(json!({ "nbf": now + 3600 })), "not valid yet"),
        (signed(json!({ "aud": null })), "lacks one of"),
        // The header says `{"alg":"none"}`.
        (format!("eyJhbGciOiJub25lIn0.{payload}."), "unsigned"),
        (jsonwebtoken::encode(&Header::default(), &sound, &secret).unwrap(), "a provider's key"),
        (SigningKey::new("other").sign(&sound), "none of the provider's keys"),
        (SigningKey::new("first").sign(&sound), "none of the provider's keys"),
    ] {
        let (status, reply) = holder(&server, token.clone()).attempt("list_notes", &json!({}));
        assert!(
            status == 401 && reply["message"].as_str().unwrap().contains(cause),
            "{cause}: {reply}"
        );
        eventually("the cause is logged", || server.log().contains(cause));
        assert!(!server.log().contains(token.split('.').nth(1).unwrap()));
    }
    assert_eq!(status(&holder(&server, good)), 200);
}

#[test]
fn people_get_the_role_that_they_are_mapped_to_and_sign_their_notes() {
    let (sandbox, provider, server) = team();
    let person = |changes| holder(&server, provider.key.sign(&provider.claims(changes)));
    let known = person(json!({ "email": "someone@example.com", "groups": ["sales"] }));
    let saved = known.call("remember_note", &fact("Refunds", "They take a week."));
    assert_eq!(saved["item"]["author"], "someone@example.com");
    assert_eq!(
        status(&person(json!({ "sub": "other", "groups": ["someone", "sub:someone"] }))),
        403
    );

    sandbox.text(&["org", "create", "birch"]);
    sandbox.text(&["config", "set", "oidc.orgs.birch.viewers", "group:sales"]);
    assert_eq!(status(&known), 403);
    let role_in = |org: &str| {
        known.post(&format!("/v1/tools/server_info?org={org}"), &[], "{}").1["role"].take()
    };
    assert_eq!(
        ["acme", "birch", "local"].map(role_in),
        [json!("member"), json!("viewer"), Value::Null]
    );

    sandbox.text(&["config", "unset", "oidc.orgs.acme.members"]);
    assert_eq!(role_in("acme"), Value::Null);
    assert_eq!(
        sandbox.run(&["config", "set", "oidc.orgs.acme.admins", "sales"]).status.code(),
        Some(2)
    );
}

#[test]
fn a_new_key_is_fetched_and_the_withdrawn_one_stops_working() {
    let (_sandbox, provider, server) = team();
    let (claims, next) = (provider.claims(json!({})), SigningKey::new("next"));
    let [old, new] = [&provider.key, &next].map(|key| holder(&server, key.sign(&claims)));
    assert_eq!([status(&old), status(&new)], [200, 401]);
    *provider.published.lock() = Some(vec![next.public()]);
    eventually("the new key works", || status(&new) == 200);
    assert_eq!(status(&old), 401);
}

#[test]
fn a_silent_provider_admits_nobody_and_stops_no_other_token() {
    let (sandbox, provider, server) = team();
    let keys = provider.published.lock().take();
    let (own, person) = (
        sandbox.member(&server, "acme", "member"),
        holder(&server, provider.key.sign(&provider.claims(json!({})))),
    );
    std::thread::scope(|scope| {
        // More than there are workers.
        let waiting: Vec<_> = (0..70).map(|_| scope.spawn(|| status(&person))).collect();
        assert_eq!(status(&own), 200);
        assert!(waiting.into_iter().all(|it| it.join().unwrap() == 503));
    });
    *provider.published.lock() = keys;
    eventually("the provider is back", || status(&person) == 200);
    provider.published.lock().take();
    assert_eq!(status(&person), 200);
}
