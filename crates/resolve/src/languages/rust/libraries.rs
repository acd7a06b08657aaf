//! Rust libraries that read the environment or configuration, publish or subscribe.

use crate::libraries::Argument::At;
use crate::libraries::Effect::{Publishes, ReadsConfigKey, ReadsEnv, Subscribes};
use crate::libraries::LibraryCall;

const NATS: &str = "async_nats nats";
const REDIS: &str = "redis fred deadpool_redis";

pub(super) const CALLS: &[LibraryCall] = &[
    LibraryCall::new(ReadsEnv, "std.env dotenv dotenvy", "var var_os", &[At(0)]),
    LibraryCall::new(
        ReadsConfigKey,
        "config figment",
        "get get_string get_int get_float get_bool get_table get_array extract_inner",
        &[At(0)],
    ),
    LibraryCall::new(Publishes, "rdkafka", "to", &[At(0)]),
    LibraryCall::new(Subscribes, "rdkafka", "subscribe", &[At(0)]),
    // The routing key, or else the exchange.
    LibraryCall::new(Publishes, "lapin", "basic_publish", &[At(1), At(0)]),
    LibraryCall::new(Subscribes, "lapin", "basic_consume basic_get", &[At(0)]),
    LibraryCall::new(Subscribes, "lapin", "queue_bind", &[At(2), At(1)]),
    LibraryCall::new(Publishes, REDIS, "publish", &[At(0)]),
    LibraryCall::new(Subscribes, REDIS, "subscribe psubscribe", &[At(0)]),
    LibraryCall::new(
        Publishes,
        NATS,
        "publish publish_with_headers publish_with_reply request",
        &[At(0)],
    ),
    LibraryCall::new(Subscribes, NATS, "subscribe queue_subscribe", &[At(0)]),
];
