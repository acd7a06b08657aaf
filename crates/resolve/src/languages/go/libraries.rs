//! Go libraries that read the environment or configuration, publish or subscribe.

use crate::libraries::Argument::{At, Each};
use crate::libraries::Effect::{Publishes, ReadsConfigKey, ReadsEnv, Subscribes};
use crate::libraries::LibraryCall;

const SETTINGS: &str = "github.com/spf13/viper github.com/knadh/koanf";
const KAFKA: &str = "github.com/IBM/sarama github.com/Shopify/sarama github.com/confluentinc/confluent-kafka-go \
    gopkg.in/confluentinc/confluent-kafka-go github.com/twmb/franz-go";
const RABBITMQ: &str = "github.com/rabbitmq/amqp091-go github.com/streadway/amqp";
const REDIS: &str =
    "github.com/redis/go-redis github.com/go-redis/redis github.com/gomodule/redigo";
const NATS: &str = "github.com/nats-io/nats.go github.com/nats-io/go-nats";

pub(super) const CALLS: &[LibraryCall] = &[
    LibraryCall::new(ReadsEnv, "os syscall", "Getenv LookupEnv", &[At(0)]),
    LibraryCall::new(ReadsEnv, SETTINGS, "BindEnv", &[At(1)]),
    LibraryCall::new(
        ReadsConfigKey,
        SETTINGS,
        "Get GetBool GetDuration GetFloat64 GetInt GetInt32 GetInt64 GetIntSlice GetSizeInBytes GetString \
         GetStringMap GetStringMapString GetStringSlice GetTime GetUint GetUint16 GetUint32 GetUint64 IsSet Sub \
         UnmarshalKey Bool Duration Exists Float64 Int Int64 Ints MustInt MustString String Strings",
        &[At(0)],
    ),
    LibraryCall::new(Publishes, KAFKA, "DefaultProduceTopic", &[At(0)]),
    LibraryCall::new(Subscribes, KAFKA, "ConsumePartition Subscribe SubscribeTopics", &[At(0)]),
    LibraryCall::new(Subscribes, KAFKA, "Consume", &[At(1)]),
    LibraryCall::new(Subscribes, KAFKA, "ConsumeTopics AddConsumeTopics", &[Each]),
    // The routing key, or else the exchange.
    LibraryCall::new(Publishes, RABBITMQ, "Publish", &[At(1), At(0)]),
    LibraryCall::new(Publishes, RABBITMQ, "PublishWithContext", &[At(2), At(1)]),
    LibraryCall::new(Subscribes, RABBITMQ, "Consume", &[At(0)]),
    LibraryCall::new(Subscribes, RABBITMQ, "ConsumeWithContext", &[At(1)]),
    LibraryCall::new(Subscribes, RABBITMQ, "QueueBind", &[At(1), At(2)]),
    // Newer clients take a context first.
    LibraryCall::new(Publishes, REDIS, "Publish SPublish", &[At(0), At(1)]),
    LibraryCall::new(Subscribes, REDIS, "Subscribe PSubscribe SSubscribe", &[Each]),
    LibraryCall::new(
        Publishes,
        NATS,
        "Publish PublishAsync PublishRequest Request RequestWithContext",
        &[At(0), At(1)],
    ),
    LibraryCall::new(
        Subscribes,
        NATS,
        "Subscribe SubscribeSync QueueSubscribe QueueSubscribeSync ChanSubscribe ChanQueueSubscribe PullSubscribe",
        &[At(0)],
    ),
];
