//! JavaScript's usual calls for the environment, configuration and messaging.

use crate::libraries::Argument::{At, Each, Named};
use crate::libraries::Effect::{LoadsConfig, Publishes, ReadsConfigKey, ReadsEnv, Subscribes};
use crate::libraries::LibraryCall;

const EMITTERS: &str = "events eventemitter2 eventemitter3 mitt @nestjs/event-emitter";
const KAFKA: &str = "kafkajs @confluentinc/kafka-javascript node-rdkafka";
const RABBITMQ: &str = "amqplib amqp-connection-manager @golevelup/nestjs-rabbitmq";
const REDIS: &str = "redis ioredis @redis";
const NATS: &str = "nats @nats-io";

pub(super) const CALLS: &[LibraryCall] = &[
    LibraryCall::new(
        ReadsEnv,
        "process.env import.meta.env Bun.env globalThis.process.env",
        "[]",
        &[],
    ),
    LibraryCall::new(ReadsEnv, "Deno.env", "get", &[At(0)]),
    LibraryCall::new(ReadsEnv, "@nestjs/config", "get getOrThrow", &[At(0)]),
    LibraryCall::new(
        ReadsConfigKey,
        "config nconf convict @nestjs/config",
        "get getOrThrow has",
        &[At(0)],
    ),
    LibraryCall::new(
        LoadsConfig,
        "JSON json5 yaml js-yaml toml smol-toml @iarna/toml",
        "parse load safeLoad",
        &[],
    ),
    LibraryCall::new(Publishes, KAFKA, "send produce", &[Named("topic"), At(0)]),
    LibraryCall::new(Subscribes, KAFKA, "subscribe", &[Named("topic"), Named("topics"), At(0)]),
    LibraryCall::new(Publishes, RABBITMQ, "sendToQueue", &[At(0)]),
    LibraryCall::new(Publishes, RABBITMQ, "publish", &[At(1), At(0)]),
    LibraryCall::new(Subscribes, RABBITMQ, "consume", &[At(0)]),
    LibraryCall::new(Subscribes, RABBITMQ, "bindQueue", &[At(2), At(1)]),
    LibraryCall::new(Publishes, REDIS, "publish sPublish spublish xAdd xadd", &[At(0)]),
    LibraryCall::new(
        Subscribes,
        REDIS,
        "subscribe pSubscribe psubscribe sSubscribe ssubscribe",
        &[Each],
    ),
    LibraryCall::new(Publishes, NATS, "publish request", &[At(0)]),
    LibraryCall::new(Subscribes, NATS, "subscribe", &[At(0)]),
    LibraryCall::new(Publishes, "@nestjs/microservices", "emit send", &[At(0)]),
    LibraryCall::new(Publishes, EMITTERS, "emit emitAsync", &[At(0)]),
    LibraryCall::new(
        Subscribes,
        EMITTERS,
        "on once addListener prependListener prependOnceListener",
        &[At(0)],
    ),
];
