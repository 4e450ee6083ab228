package config

// Kafka says where the brokers are and how to consume from them.
type Kafka struct {
	Brokers []string `envconfig:"DOCMILL_KAFKA_BROKERS"`
	// Prefix starts the name of every topic and consumer group.
	Prefix       string `envconfig:"DOCMILL_KAFKA_PREFIX"`
	CreateTopics bool   `envconfig:"DOCMILL_KAFKA_CREATE_TOPICS"`
}

func defaultKafka() Kafka { return Kafka{} }

// Require checks what a role that uses Kafka needs.
func (k Kafka) Require() error {
	return check(len(k.Brokers) > 0, "DOCMILL_KAFKA_BROKERS", "is not set: give the brokers as host:port,host:port")
}

func (k Kafka) validate() error { return nil }
