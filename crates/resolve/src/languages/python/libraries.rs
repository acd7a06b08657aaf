//! Python's usual calls for the environment, configuration and messaging.

use crate::libraries::Argument::{At, Each, Named};
use crate::libraries::Effect::{LoadsConfig, Publishes, ReadsConfigKey, ReadsEnv, Subscribes};
use crate::libraries::LibraryCall;

const KAFKA: &str = "kafka aiokafka confluent_kafka";
const RABBITMQ: &str = "pika aio_pika amqp";
const REDIS: &str = "redis aioredis valkey";

pub(super) const CALLS: &[LibraryCall] = &[
    LibraryCall::new(ReadsEnv, "os.environ", "[] get pop setdefault", &[At(0), Named("key")]),
    LibraryCall::new(ReadsEnv, "os", "getenv", &[At(0), Named("key")]),
    LibraryCall::new(ReadsEnv, "decouple", "config", &[At(0)]),
    LibraryCall::new(
        ReadsEnv,
        "environ environs",
        "Env str int bool float list url json db",
        &[At(0)],
    ),
    LibraryCall::new(
        LoadsConfig,
        "json json5 orjson ujson tomllib tomli toml tomlkit",
        "load loads parse",
        &[],
    ),
    LibraryCall::new(LoadsConfig, "yaml ruamel omegaconf", "load safe_load full_load", &[]),
    LibraryCall::new(LoadsConfig, "dotenv", "dotenv_values", &[]),
    LibraryCall::new(ReadsConfigKey, "dynaconf", "get", &[At(0)]),
    LibraryCall::new(Publishes, KAFKA, "send send_and_wait produce", &[Named("topic"), At(0)]),
    LibraryCall::new(Subscribes, KAFKA, "KafkaConsumer AIOKafkaConsumer", &[Each]),
    LibraryCall::new(Subscribes, KAFKA, "subscribe", &[Named("topics"), At(0)]),
    LibraryCall::new(
        Publishes,
        RABBITMQ,
        "basic_publish publish",
        &[Named("routing_key"), At(1), Named("exchange"), At(0)],
    ),
    LibraryCall::new(
        Subscribes,
        RABBITMQ,
        "basic_consume basic_get consume",
        &[Named("queue"), At(0)],
    ),
    LibraryCall::new(
        Subscribes,
        RABBITMQ,
        "queue_bind",
        &[Named("routing_key"), At(2), Named("exchange"), At(1)],
    ),
    LibraryCall::new(
        Publishes,
        REDIS,
        "publish spublish xadd",
        &[Named("channel"), Named("name"), At(0)],
    ),
    LibraryCall::new(Subscribes, REDIS, "subscribe psubscribe ssubscribe", &[Each]),
    LibraryCall::new(Publishes, "faststream", "publisher", &[At(0)]),
    LibraryCall::new(
        Publishes,
        "faststream",
        "publish",
        &[Named("topic"), Named("queue"), Named("subject"), Named("channel"), At(1)],
    ),
    LibraryCall::new(Subscribes, "faststream", "subscriber", &[Each]),
    LibraryCall::new(Publishes, "nats", "publish request", &[Named("subject"), At(0)]),
    LibraryCall::new(Subscribes, "nats", "subscribe pull_subscribe", &[Named("subject"), At(0)]),
];
