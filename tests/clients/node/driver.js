// kafkajs behind the commands that drivers.py describes. Every setting is its default, except that
// a new group starts at the first record, and that the producer tries for longer.
'use strict';
const readline = require('node:readline');
const { CompressionTypes, ConfigResourceTypes, Kafka } = require('kafkajs');

console.info = console.log = console.error; // Its log must stay out of the replies.
const say = (line) => process.stdout.write(`${line}\n`);

const kafka = new Kafka({ brokers: process.argv[2].split(',') });
const admin = kafka.admin();
// By default it asks for a new leader five times, at random intervals. The last time can be under
// 3 s after the first, when the dead leader still has its session.
const producer = kafka.producer({ retry: { retries: 100, maxRetryTime: 1000 } });
const members = [];
const codecs = { none: CompressionTypes.None, gzip: CompressionTypes.GZIP };
const type = ConfigResourceTypes.TOPIC;

const commands = {
  async create(topic, count) {
    const topics = [{ topic, numPartitions: Number(count), replicationFactor: 3 }];
    if (!(await admin.createTopics({ topics }))) throw new Error('The topic already exists');
  },
  async grow(topic, count) {
    await admin.createPartitions({ topicPartitions: [{ topic, count: Number(count) }] });
  },
  async partitions(topic) {
    return (await admin.fetchTopicMetadata({ topics: [topic] })).topics[0].partitions.length;
  },
  async set(topic, name, value) {
    await admin.alterConfigs({
      resources: [{ type, name: topic, configEntries: [{ name, value }] }],
    });
  },
  async get(topic, name) {
    const resources = [{ type, name: topic, configNames: [name] }];
    return (await admin.describeConfigs({ resources })).resources[0].configEntries[0].configValue;
  },
  async delete(topic) {
    await admin.deleteTopics({ topics: [topic] });
  },
  async produce(topic, first, last, codec) {
    const messages = [];
    for (let n = Number(first); n <= Number(last); n++) {
      messages.push({ key: `key-${n}`, value: `value-${n}`, headers: { number: `${n}` } });
    }
    await producer.send({ topic, messages, compression: codecs[codec] });
  },
  async join(groupId, topic) {
    const consumer = kafka.consumer({ groupId });
    const member = members.push(consumer) - 1;
    await consumer.connect();
    await consumer.subscribe({ topic, fromBeginning: true });
    await consumer.run({
      eachMessage: async ({ message: { key, value, headers } }) =>
        say(`read ${member} ${key} ${value} ${headers.number}`),
    });
  },
  async leave() {
    await Promise.all(members.splice(0).map((consumer) => consumer.disconnect()));
  },
  async members(groupId) {
    return (await admin.describeGroups([groupId])).groups[0].members.length;
  },
  async committed(groupId) {
    const partitions = (await admin.fetchOffsets({ groupId })).flatMap((each) => each.partitions);
    return partitions.reduce((sum, { offset }) => sum + Number(offset), 0);
  },
  async 'delete-group'(groupId) {
    await admin.deleteGroups([groupId]);
  },
};

async function main() {
  await admin.connect();
  await producer.connect();
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const [command, ...words] = line.split(' ');
    try {
      say(`ok ${(await commands[command](...words)) ?? ''}`);
    } catch (error) {
      say(`error ${JSON.stringify(String(error))}`);
    }
  }
  process.exit(0);
}

main();
