// The driver of franz-go. Every setting is its default.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"brokerlab/clients/driver"
)

var (
	forever = context.Background()
	logged  = kgo.WithLogger(kgo.BasicLogger(os.Stderr, kgo.LogLevelInfo, nil))
	codecs  = map[string]kgo.CompressionCodec{
		"none": kgo.NoCompression(), "gzip": kgo.GzipCompression(), "snappy": kgo.SnappyCompression(),
		"lz4": kgo.Lz4Compression(), "zstd": kgo.ZstdCompression(),
	}
)

type franz struct {
	seeds           kgo.Opt
	admin           *kadm.Client
	producerByCodec map[string]*kgo.Client
	transactional   *kgo.Client
}

func main() {
	driver.Run(func(brokers []string) (driver.Client, error) {
		seeds := kgo.SeedBrokers(brokers...)
		admin, err := kadm.NewOptClient(seeds, logged)
		return &franz{seeds, admin, map[string]*kgo.Client{}, nil}, err
	})
}

func either(first, second error) error {
	if first != nil {
		return first
	}
	return second
}

func (f *franz) Create(topic string, partitions int32) error {
	_, err := f.admin.CreateTopic(forever, partitions, 3, nil, topic)
	return err
}

func (f *franz) Grow(topic string, partitions int32) error {
	results, err := f.admin.UpdatePartitions(forever, int(partitions), topic)
	return either(err, results[topic].Err)
}

func (f *franz) Partitions(topic string) (int, error) {
	topics, err := f.admin.ListTopics(forever, topic)
	return len(topics[topic].Partitions), either(err, topics[topic].Err)
}

func (f *franz) Set(topic, key, value string) error {
	results, err := f.admin.AlterTopicConfigs(forever, []kadm.AlterConfig{{Name: key, Value: &value}}, topic)
	result, missing := results.On(topic, nil)
	return either(err, either(missing, result.Err))
}

func (f *franz) Get(topic, key string) (string, error) {
	results, err := f.admin.DescribeTopicConfigs(forever, topic)
	for _, result := range results {
		for _, config := range result.Configs {
			if config.Key == key {
				return config.MaybeValue(), nil
			}
		}
	}
	return "", either(err, fmt.Errorf("no %s in %v", key, results))
}

func (f *franz) Delete(topic string) error {
	results, err := f.admin.DeleteTopics(forever, topic)
	return either(err, results[topic].Err)
}

func (f *franz) Produce(topic, codec string, records []driver.Record) error {
	if f.producerByCodec[codec] == nil {
		producer, err := kgo.NewClient(f.seeds, logged, kgo.ProducerBatchCompression(codecs[codec]))
		if err != nil {
			return err
		}
		f.producerByCodec[codec] = producer
	}
	return produce(f.producerByCodec[codec], topic, records)
}

func (f *franz) Begin(id string) (err error) {
	if f.transactional == nil {
		if f.transactional, err = kgo.NewClient(f.seeds, logged, kgo.TransactionalID(id)); err != nil {
			return err
		}
	}
	return f.transactional.BeginTransaction()
}

func (f *franz) Send(topic string, records []driver.Record) error {
	return produce(f.transactional, topic, records)
}

func (f *franz) End(commit bool) error {
	return f.transactional.EndTransaction(forever, kgo.TransactionEndTry(commit))
}

func produce(producer *kgo.Client, topic string, records []driver.Record) error {
	var batch []*kgo.Record
	for _, r := range records {
		headers := []kgo.RecordHeader{{Key: driver.Header, Value: r.Header}}
		batch = append(batch, &kgo.Record{Topic: topic, Key: r.Key, Value: r.Value, Headers: headers})
	}
	return producer.ProduceSync(forever, batch...).FirstErr()
}

func (f *franz) Consume(ctx context.Context, group, topic string, read func(driver.Record)) error {
	consumer, err := kgo.NewClient(f.seeds, logged, kgo.ConsumerGroup(group), kgo.ConsumeTopics(topic))
	if err != nil {
		return err
	}
	defer consumer.Close()
	for ctx.Err() == nil {
		consumer.PollFetches(ctx).EachRecord(func(r *kgo.Record) {
			read(driver.Record{Key: r.Key, Value: r.Value, Header: r.Headers[0].Value})
		})
	}
	return consumer.CommitUncommittedOffsets(forever)
}

func (f *franz) Members(group string) (int, error) {
	groups, err := f.admin.DescribeGroups(forever, group)
	return len(groups[group].Members), either(err, groups[group].Err)
}

func (f *franz) Committed(group string) (sum int64, err error) {
	offsets, err := f.admin.FetchOffsets(forever, group)
	offsets.Each(func(committed kadm.OffsetResponse) { sum += committed.At })
	return sum, either(err, offsets.Error())
}

func (f *franz) DeleteGroup(group string) error {
	results, err := f.admin.DeleteGroups(forever, group)
	return either(err, results[group].Err)
}
