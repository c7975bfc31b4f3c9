// The driver of sarama.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/IBM/sarama"

	"brokerlab/clients/driver"
)

// By default sarama writes with acks=1 and gives up after 300 ms, which no failover is as quick as.
func newConfig() *sarama.Config {
	config := sarama.NewConfig()
	config.Producer.RequiredAcks = sarama.WaitForAll
	config.Producer.Retry.Max = 300
	config.Producer.Return.Successes = true // SyncProducer needs it.
	config.Consumer.Offsets.Initial = sarama.OffsetOldest
	return config
}

type client struct {
	brokers         []string
	producerByCodec map[string]sarama.SyncProducer
}

func main() {
	sarama.Logger = log.New(os.Stderr, "", log.Lmicroseconds)
	driver.Run(func(brokers []string) (driver.Client, error) {
		return &client{brokers, map[string]sarama.SyncProducer{}}, nil
	})
}

// A ClusterAdmin keeps using its connection to a controller that has died, so each call has its own.
func (c *client) withAdmin(call func(sarama.ClusterAdmin) error) error {
	config := newConfig()
	config.Version = sarama.V2_8_0_0 // Older releases default to one without incremental configs.
	admin, err := sarama.NewClusterAdmin(c.brokers, config)
	if err != nil {
		return err
	}
	defer admin.Close()
	return call(admin)
}

func errorOf(code sarama.KError) error {
	if code == sarama.ErrNoError {
		return nil
	}
	return code
}

func (c *client) Create(topic string, partitions int32) error {
	return c.withAdmin(func(admin sarama.ClusterAdmin) error {
		return admin.CreateTopic(topic, &sarama.TopicDetail{NumPartitions: partitions, ReplicationFactor: 3}, false)
	})
}

func (c *client) Grow(topic string, partitions int32) error {
	return c.withAdmin(func(admin sarama.ClusterAdmin) error {
		return admin.CreatePartitions(topic, partitions, nil, false)
	})
}

func (c *client) Partitions(topic string) (count int, err error) {
	err = c.withAdmin(func(admin sarama.ClusterAdmin) error {
		topics, err := admin.DescribeTopics([]string{topic})
		if err != nil {
			return err
		}
		count = len(topics[0].Partitions)
		return errorOf(topics[0].Err)
	})
	return count, err
}

func (c *client) Set(topic, key, value string) error {
	return c.withAdmin(func(admin sarama.ClusterAdmin) error {
		change := map[string]sarama.IncrementalAlterConfigsEntry{key: {Value: &value}}
		return admin.IncrementalAlterConfig(sarama.TopicResource, topic, change, false)
	})
}

func (c *client) Get(topic, key string) (value string, err error) {
	err = c.withAdmin(func(admin sarama.ClusterAdmin) error {
		entries, err := admin.DescribeConfig(
			sarama.ConfigResource{Type: sarama.TopicResource, Name: topic, ConfigNames: []string{key}})
		for _, entry := range entries {
			value += entry.Value
		}
		return err
	})
	return value, err
}

func (c *client) Delete(topic string) error {
	return c.withAdmin(func(admin sarama.ClusterAdmin) error { return admin.DeleteTopic(topic) })
}

func (c *client) Produce(topic, codec string, records []driver.Record) error {
	if c.producerByCodec[codec] == nil {
		config := newConfig()
		if err := config.Producer.Compression.UnmarshalText([]byte(codec)); err != nil {
			return err
		}
		producer, err := sarama.NewSyncProducer(c.brokers, config)
		if err != nil {
			return err
		}
		c.producerByCodec[codec] = producer
	}
	var batch []*sarama.ProducerMessage
	for _, r := range records {
		batch = append(batch, &sarama.ProducerMessage{
			Topic: topic, Key: sarama.ByteEncoder(r.Key), Value: sarama.ByteEncoder(r.Value),
			Headers: []sarama.RecordHeader{{Key: []byte(driver.Header), Value: r.Header}},
		})
	}
	return c.producerByCodec[codec].SendMessages(batch)
}

type reader func(driver.Record)

func (reader) Setup(sarama.ConsumerGroupSession) error   { return nil }
func (reader) Cleanup(sarama.ConsumerGroupSession) error { return nil }

func (read reader) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	for message := range claim.Messages() {
		session.MarkMessage(message, "")
		read(driver.Record{Key: message.Key, Value: message.Value, Header: message.Headers[0].Value})
	}
	return nil
}

func (c *client) Consume(ctx context.Context, group, topic string, read func(driver.Record)) error {
	consumer, err := sarama.NewConsumerGroup(c.brokers, group, newConfig())
	if err != nil {
		return err
	}
	for ctx.Err() == nil { // Each call lasts for one generation of the group.
		if err := consumer.Consume(ctx, []string{topic}, reader(read)); err != nil {
			fmt.Fprintln(os.Stderr, "joining again after:", err)
		}
	}
	return consumer.Close()
}

func (c *client) Members(group string) (count int, err error) {
	err = c.withAdmin(func(admin sarama.ClusterAdmin) error {
		groups, err := admin.DescribeConsumerGroups([]string{group})
		if err != nil {
			return err
		}
		count = len(groups[0].Members)
		return errorOf(groups[0].Err)
	})
	return count, err
}

func (c *client) Committed(group string) (sum int64, err error) {
	err = c.withAdmin(func(admin sarama.ClusterAdmin) error {
		offsets, err := admin.ListConsumerGroupOffsets(group, nil)
		if err != nil {
			return err
		}
		for _, partitions := range offsets.Blocks {
			for _, committed := range partitions {
				sum += committed.Offset
			}
		}
		return errorOf(offsets.Err)
	})
	return sum, err
}

func (c *client) DeleteGroup(group string) error {
	return c.withAdmin(func(admin sarama.ClusterAdmin) error { return admin.DeleteConsumerGroup(group) })
}
