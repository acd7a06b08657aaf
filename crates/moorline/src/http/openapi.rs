//! The OpenAPI document of `/v1/tools`, made from the catalog.

use axum::Json;
use moorline_tools::{Entry, VERSION, catalog};
use serde_json::{Map, Value, json};

use super::admission::PROJECT_HEADER;

pub(super) async fn document() -> Json<Value> {
    let offered = catalog::all().iter().filter(|entry| !entry.spec.local_only);
    let paths: Map<_, _> = offered
        .map(|entry| {
            (format!("/v1/tools/{}", entry.spec.name), json!({ "post": operation(entry) }))
        })
        .collect();
    let text = json!({ "type": "string" });
    let failure = json!({
        "type": "object",
        "properties": { "status": { "const": "error" }, "error": text, "message": text, "hint": text },
        "required": ["error", "hint"],
    });
    Json(json!({
        "openapi": "3.1.0",
        "info": { "title": "Moorline", "version": VERSION },
        "security": [{ "token": [] }],
        "paths": paths,
        "components": {
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
            "parameters": { "project": {
                "name": PROJECT_HEADER,
                "in": "header",
                "description": "The project's name or origin",
                "schema": { "type": "string", "default": super::DEFAULT_PROJECT },
            } },
            "responses": { "failure": { "description": "Why the call failed", "content": content(&failure) } },
        },
    }))
}

fn operation(entry: &Entry) -> Value {
    let signature = entry.signature();
    let arguments = signature.schema(|field| !field.shape.is_local());
    json!({
        "operationId": entry.spec.name,
        "tags": [entry.domain],
        "summary": signature.summary(),
        "description": signature.description,
        "x-least-role": entry.spec.role(),
        "parameters": [{ "$ref": "#/components/parameters/project" }],
        "requestBody": { "content": content(&arguments.into()) },
        "responses": {
            "200": { "description": "The tool's result", "content": content(&json!({ "type": "object" })) },
            "default": { "$ref": "#/components/responses/failure" },
        },
    })
}

fn content(schema: &Value) -> Value {
    json!({ "application/json": { "schema": schema } })
}
