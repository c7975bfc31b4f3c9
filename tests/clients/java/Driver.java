// Kafka's Java client behind the commands that drivers.py describes. Every setting is its default,
// except that a new group starts at the first record.
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.quota.ClientQuotaFilter;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

public final class Driver {
  private final String bootstrap;
  private final Admin admin;
  private final Map<String, KafkaProducer<String, String>> producerByCodec = new HashMap<>();
  private final List<Future<?>> members = new ArrayList<>();
  private KafkaProducer<String, String> transactional;
  private volatile boolean leaving;

  private Driver(String bootstrap) {
    this.bootstrap = bootstrap;
    admin = Admin.create(Map.of("bootstrap.servers", bootstrap));
  }

  public static void main(String[] args) throws Exception {
    var driver = new Driver(args[0]);
    var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line; (line = input.readLine()) != null; ) {
      try {
        Object result = driver.obey(line.split(" "));
        System.out.println("ok " + (result == null ? "" : result));
      } catch (ExecutionException error) {
        System.out.println("error " + error.getCause());
      } catch (RuntimeException error) {
        System.out.println("error " + error + ", caused by " + error.getCause());
      }
    }
    System.exit(0);
  }

  private Object obey(String[] words) throws Exception {
    String name = words[1];
    var topic = new ConfigResource(ConfigResource.Type.TOPIC, name);
    return switch (words[0]) {
      case "create" -> admin.createTopics(List.of(new NewTopic(name, number(words[2]), (short) 3)))
          .all().get();
      case "grow" -> admin.createPartitions(Map.of(name, NewPartitions.increaseTo(number(words[2]))))
          .all().get();
      case "partitions" -> admin.describeTopics(List.of(name))
          .allTopicNames().get().get(name).partitions().size();
      case "set" -> {
        var change = new AlterConfigOp(new ConfigEntry(words[2], words[3]), AlterConfigOp.OpType.SET);
        yield admin.incrementalAlterConfigs(Map.of(topic, List.of(change))).all().get();
      }
      case "get" -> admin.describeConfigs(List.of(topic)).all().get().get(topic).get(words[2]).value();
      case "delete" -> admin.deleteTopics(List.of(name)).all().get();
      case "produce" -> produce(name, number(words[2]), number(words[3]), words[4]);
      case "join" -> join(name, words[2]);
      case "leave" -> leave();
      case "members" -> admin.describeConsumerGroups(List.of(name))
          .all().get().get(name).members().size();
      case "committed" -> admin.listConsumerGroupOffsets(name).partitionsToOffsetAndMetadata().get()
          .values().stream().mapToLong(committed -> committed.offset()).sum();
      case "delete-group" -> admin.deleteConsumerGroups(List.of(name)).all().get();
      case "send" -> send(transactional, name, number(words[2]), number(words[3]));
      case "begin", "send-offset", "commit", "abort" -> transact(words);
      case "try" -> tryFeature(name);
      default -> throw new IllegalArgumentException("Unknown command " + words[0]);
    };
  }

  private static int number(String word) {
    return Integer.parseInt(word);
  }

  private KafkaProducer<String, String> newProducer(String key, String value) {
    return new KafkaProducer<>(Map.of("bootstrap.servers", bootstrap, key, value),
        new StringSerializer(), new StringSerializer());
  }

  private KafkaConsumer<String, String> newConsumer(String group, String protocol) {
    return new KafkaConsumer<>(
        Map.of("bootstrap.servers", bootstrap, "group.id", group, "group.protocol", protocol,
            "auto.offset.reset", "earliest"),
        new StringDeserializer(), new StringDeserializer());
  }

  private Object produce(String topic, int first, int last, String codec) throws Exception {
    var producer =
        producerByCodec.computeIfAbsent(codec, unused -> newProducer("compression.type", codec));
    return send(producer, topic, first, last);
  }

  private Object transact(String[] words) {
    if (transactional == null) {
      transactional = newProducer("transactional.id", words[1]);
      transactional.initTransactions();
    }
    switch (words[0]) {
      case "begin" -> transactional.beginTransaction();
      case "commit" -> transactional.commitTransaction();
      case "abort" -> transactional.abortTransaction();
      default -> {
        try (var consumer = newConsumer(words[1], "classic")) {
          transactional.sendOffsetsToTransaction(
              Map.of(new TopicPartition(words[2], 0), new OffsetAndMetadata(number(words[3]))),
              consumer.groupMetadata());
        }
      }
    }
    return null;
  }

  private static Object send(KafkaProducer<String, String> producer, String topic, int first, int last)
      throws Exception {
    var acknowledgements = new ArrayList<Future<?>>();
    for (int n = first; n <= last; n++) {
      var record = new ProducerRecord<>(topic, "key-" + n, "value-" + n);
      record.headers().add("number", Integer.toString(n).getBytes(UTF_8));
      acknowledgements.add(producer.send(record));
    }
    for (var acknowledgement : acknowledgements) acknowledgement.get();
    return null;
  }

  private Object join(String group, String topic) {
    int member = members.size();
    var task = new FutureTask<Void>(() -> {
      try (var consumer = newConsumer(group, "classic")) {
        consumer.subscribe(List.of(topic));
        while (!leaving) {
          for (var record : consumer.poll(Duration.ofMillis(100))) {
            var header = new String(record.headers().lastHeader("number").value(), UTF_8);
            System.out.println("read " + member + " " + record.key() + " " + record.value() + " " + header);
          }
        }
        consumer.commitSync();
      }
    }, null);
    members.add(task);
    new Thread(task).start();
    return null;
  }

  private Object leave() throws Exception {
    leaving = true;
    for (var member : members) member.get();
    members.clear();
    leaving = false;
    return null;
  }

  // Each of these is something that Brokerlab lacks.
  private Object tryFeature(String feature) throws Exception {
    switch (feature) {
      case "consumer-protocol" -> {
        try (var consumer = newConsumer("modern", "consumer")) {
          consumer.subscribe(List.of("ftest"));
          consumer.poll(Duration.ofMinutes(1));
        }
      }
      case "acls" -> admin.describeAcls(AclBindingFilter.ANY).values().get();
      case "quotas" -> admin.describeClientQuotas(ClientQuotaFilter.all()).entities().get();
      case "kraft" -> admin.describeMetadataQuorum().quorumInfo().get();
      case "sasl" -> connectWith(Map.of("bootstrap.servers", bootstrap,
          "security.protocol", "SASL_PLAINTEXT", "sasl.mechanism", "PLAIN", "sasl.jaas.config",
          "org.apache.kafka.common.security.plain.PlainLoginModule required username=a password=b;"));
      case "tls" -> connectWith(Map.of("bootstrap.servers", bootstrap, "security.protocol", "SSL"));
      default -> throw new IllegalArgumentException("Unknown feature " + feature);
    }
    return null;
  }

  private static void connectWith(Map<String, Object> settings) throws Exception {
    try (var secure = Admin.create(settings)) {
      secure.listTopics().names().get();
    }
  }
}
