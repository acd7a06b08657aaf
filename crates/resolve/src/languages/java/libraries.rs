//! Java libraries that read the environment or configuration, publish or subscribe.

use crate::libraries::Argument::{At, BeforeLast, Each};
use crate::libraries::Effect::{Publishes, PublishesType, ReadsConfigKey, ReadsEnv, Subscribes};
use crate::libraries::LibraryCall;

const SETTINGS: &str = "System java.lang.System java.util.Properties org.springframework.core.env \
    org.eclipse.microprofile.config com.typesafe.config org.apache.commons.configuration2";
const KAFKA: &str = "org.springframework.kafka org.apache.kafka";
const SPRING_RABBITMQ: &str = "org.springframework.amqp";
const RABBITMQ: &str = "com.rabbitmq.client";
const REDIS: &str = "org.springframework.data.redis redis.clients.jedis io.lettuce.core";
const NATS: &str = "io.nats.client";

pub(super) const CALLS: &[LibraryCall] = &[
    LibraryCall::new(ReadsEnv, "System java.lang.System", "getenv", &[At(0)]),
    LibraryCall::new(
        ReadsEnv,
        "System.getenv io.github.cdimascio.dotenv",
        "get getOrDefault containsKey",
        &[At(0)],
    ),
    LibraryCall::new(
        ReadsConfigKey,
        SETTINGS,
        "getProperty getRequiredProperty containsProperty getValue getOptionalValue getString getInt getLong \
         getBoolean getDouble getDuration getStringList",
        &[At(0)],
    ),
    LibraryCall::new(Publishes, KAFKA, "send to", &[At(0)]),
    LibraryCall::new(Subscribes, KAFKA, "subscribe stream table globalTable", &[At(0)]),
    LibraryCall::new(
        Publishes,
        "org.springframework.cloud.stream org.springframework.jms",
        "send convertAndSend",
        &[At(0)],
    ),
    // The routing key, or else the exchange.
    LibraryCall::new(
        Publishes,
        SPRING_RABBITMQ,
        "send convertAndSend convertSendAndReceive",
        &[BeforeLast, At(0)],
    ),
    LibraryCall::new(Subscribes, SPRING_RABBITMQ, "receive receiveAndConvert", &[At(0)]),
    LibraryCall::new(Publishes, RABBITMQ, "basicPublish", &[At(1), At(0)]),
    LibraryCall::new(Subscribes, RABBITMQ, "basicConsume basicGet", &[At(0)]),
    LibraryCall::new(Subscribes, RABBITMQ, "queueBind", &[At(2), At(1)]),
    LibraryCall::new(Publishes, REDIS, "publish convertAndSend", &[At(0)]),
    LibraryCall::new(Subscribes, REDIS, "subscribe psubscribe listenToChannel", &[Each]),
    LibraryCall::new(Publishes, NATS, "publish publishAsync request", &[At(0)]),
    LibraryCall::new(Subscribes, NATS, "subscribe", &[At(0)]),
    LibraryCall::new(
        PublishesType,
        "org.springframework.context",
        "publishEvent multicastEvent",
        &[At(0)],
    ),
    LibraryCall::new(
        PublishesType,
        "org.springframework.data.domain",
        "registerEvent andEvent",
        &[At(0)],
    ),
    LibraryCall::new(
        PublishesType,
        "jakarta.enterprise.event javax.enterprise.event",
        "fire fireAsync",
        &[At(0)],
    ),
];

/// Clients that a wildcard import may bring in, each with a part of its package's name.
pub(super) const CLIENTS: [(&str, &str); 10] = [
    ("Properties", "java.util"),
    ("Environment", "core.env"),
    ("ApplicationEventPublisher ApplicationContext", "springframework.context"),
    ("Event", "enterprise.event"),
    ("KafkaTemplate KafkaConsumer StreamsBuilder", "kafka"),
    ("RabbitTemplate AmqpTemplate", "amqp"),
    ("Channel", "rabbitmq"),
    ("RedisTemplate StringRedisTemplate Jedis", "redis"),
    ("Nats Connection Dispatcher JetStream", "io.nats"),
    ("JmsTemplate", "springframework.jms"),
];
